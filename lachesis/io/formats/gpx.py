"""GPX 1.0 and 1.1. Files hold millions of points, so they are read a column at a time."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import polars as pl

from lachesis.io import markup
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import CHUNK_RECORDS, LINE, PLAIN, SKIP, Table, check_width

# Each kind of point, and the element that holds it.
HOLDERS = {"trkpt": "{*}trkseg", "wpt": "{*}gpx", "rtept": "{*}rte"}
OURS = "{urn:lachesis:gpx:1}"
RENAMED = {
    "ele": "altitude_m",
    "speed": "speed_mps",
    "hdop": "dop",
    "sat": "satellites",
    "fix": "fix_type",
    "name": "label",
}
# "none" says that there was no fix. A fix of unknown type has no such element.
UNFIXED = pl.when(pl.col("fix_type") == "none").then(pl.lit("failed_fix")).alias(SKIP)

Lists = dict[str, list[Any]]


@reads(markup.rooted_at("gpx"))
def read(file: File) -> Iterator[Table]:
    """Waypoints and routes mark places and plans, so they count only if there is no track."""
    kind = next((each for each in HOLDERS if markup.contains(file, each, *HOLDERS)), "trkpt")
    yield Table(
        file.name,
        "GPX",
        file.stem,
        lambda: _chunks(file, kind),
        PLAIN,
        zone="UTC",
        crs=WGS84,
        when_empty="it has no track points",
    )


def _chunks(file: File, kind: str) -> Iterator[pl.DataFrame]:
    columns: Lists = {LINE: [], "time": []}
    for root, complete in markup.growing(file, "gpx"):
        # A track is usually one outing. In our own exports, it is one subject.
        title = "subject" if root.get("creator") == "Lachesis" and kind == "trkpt" else "track"
        unfinished = [] if complete else root.xpath(". | *[last()] | *[last()]/*[last()]")
        for holder in list(root.iter(HOLDERS[kind])):
            ready = max(0, len(holder) - (holder in unfinished))
            _append(columns, _points(holder, ready, kind, title))
            check_width(file.name, columns)
            del holder[:ready]
            if kind == "trkpt" and holder not in unfinished:
                holder.getparent().remove(holder)
        del root[:-1]
        if complete or len(columns[LINE]) >= CHUNK_RECORDS:
            rows = pl.DataFrame(columns, {**dict.fromkeys(columns, pl.String), LINE: pl.Int64})
            yield rows.with_columns(UNFIXED) if "fix_type" in rows else rows
            columns = {name: [] for name in columns}


def _append(columns: Lists, more: Lists) -> None:
    before, added = len(columns[LINE]), len(more.get(LINE, ()))
    for name in more:
        if name not in columns:
            columns[name] = [None] * before
    for name, values in columns.items():
        values += more.get(name) or [None] * added


def _points(holder: Any, ready: int, kind: str, title: str) -> Lists:
    """The points among the first `ready` children."""
    points = list(holder.iterchildren(f"{{*}}{kind}"))
    if points and ready < len(holder) and points[-1] is holder[-1]:
        points.pop()
    if not points:
        return {}
    track = holder.getparent() if kind == "trkpt" else holder
    return {
        **(_fields_if_alike(holder, points) or _fields_one_by_one(points)),
        title: [next((each.text for each in track.iterchildren("{*}name")), None)] * len(points),
        LINE: [point.sourceline for point in points],
        "lon": [point.get("lon") for point in points],
        "lat": [point.get("lat") for point in points],
    }


def _fields_if_alike(holder: Any, points: list[Any]) -> Lists | None:
    """Where every point has the same elements, each kind can be listed in one sweep."""
    count, model = len(points), list(points[-1].iterdescendants("{*}*"))
    later = sum(each.xpath("count(descendant-or-self::*)") for each in points[-1].itersiblings("*"))
    inside = holder.xpath("count(descendant::*)") - later
    if inside != count * (1 + len(model)) or points[-1] is not holder[count - 1]:
        return None
    fields: Lists = {}
    for last in model:
        elements = holder.iter(last.tag)
        texts = [each.text for each in islice(elements, count - 1)]
        if list(islice(elements, 1)) != [last]:
            return None
        if not len(last):
            fields.setdefault(_name(last.tag), [*texts, last.text])
    return fields


def _fields_one_by_one(points: list[Any]) -> Lists:
    fields: Lists = defaultdict(lambda: [None] * len(points))
    for row, point in enumerate(points):
        for each in point.iterdescendants("{*}*"):
            if each.text and (values := fields[_name(each.tag)])[row] is None:
                values[row] = each.text
    return fields


@lru_cache(maxsize=1024)
def _name(tag: str) -> str:
    name = tag.rpartition("}")[2]
    return name if tag.startswith(OURS) else RENAMED.get(name, name)
