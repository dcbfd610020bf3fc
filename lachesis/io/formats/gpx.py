"""GPX 1.0 and 1.1.

Files hold millions of points, so their elements are listed in bulk and sorted into columns after.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl

from lachesis.io import markup
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.tables.positions import WGS84
from lachesis.io.tables.table import CHUNK_RECORDS, LINE, PLAIN, Table, check_width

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
    points: Lists = defaultdict(list)
    elements: Lists = defaultdict(list)
    fields = {"time": None}
    for root, complete in markup.growing(file, "gpx"):
        # A track is usually one outing. In our own exports, it is one subject.
        title = "subject" if root.get("creator") == "Lachesis" and kind == "trkpt" else "track"
        unfinished = [] if complete else root.xpath(". | *[last()] | *[last()]/*[last()]")
        for holder in list(root.iter(HOLDERS[kind])):
            ready = max(0, len(holder) - (holder in unfinished))
            _copy(holder, ready, kind, title, points, elements)
            del holder[:ready]
            if kind == "trkpt" and holder not in unfinished:
                holder.getparent().remove(holder)
        del root[:-1]
        if elements["tag"] and (complete or len(points[LINE]) >= CHUNK_RECORDS):
            yield _columns(file, points, elements, kind, fields)
            points.clear()
            elements.clear()


def _copy(holder: Any, ready: int, kind: str, title: str, points: Lists, elements: Lists) -> None:
    """Note the points among the first `ready` children, and all their elements in order."""
    found = holder.findall(f"{{*}}{kind}")
    if len(found) == len(holder) > 0:
        inside = list(holder.iterdescendants("{*}*"))
        if ready < len(found):
            del inside[inside.index(found.pop()) :]
    else:
        found = [each for each in holder[:ready] if markup.local_name(each) == kind]
        inside = [each for point in found for each in point.iter("{*}*")]
    track = holder.getparent() if kind == "trkpt" else holder
    points[title] += [track.findtext("{*}name")] * len(found)
    points[LINE] += [point.sourceline for point in found]
    points["lon"] += [point.get("lon") for point in found]
    points["lat"] += [point.get("lat") for point in found]
    elements["tag"] += [each.tag for each in inside]
    elements["text"] += [each.text for each in inside]


def _columns(
    file: File, points: Lists, elements: Lists, kind: str, fields: dict[str, None]
) -> pl.DataFrame:
    """A row for each point. `fields` remembers the columns so far, so that none goes missing."""
    rows = pl.DataFrame(points, {name: pl.Int64 if name == LINE else pl.String for name in points})
    inside = pl.DataFrame(elements, {"tag": pl.String, "text": pl.String})
    names = {tag: _name(tag) for tag in inside["tag"].unique(maintain_order=True)}
    inside = inside.with_columns(name=pl.col("tag").replace_strict(names))
    inside = inside.with_columns(row=(pl.col("name") == kind).cum_sum() - 1)
    inside = inside.filter(pl.col("text").is_not_null(), pl.col("row") < len(rows))
    values = {name: part for (name,), part in inside.partition_by("name", as_dict=True).items()}
    fields.update(dict.fromkeys(name for name in values if name not in (*points, kind)))
    check_width(file.name, fields)
    for name in fields:
        column = pl.Series(name, dtype=pl.String).clear(len(rows))
        if name in values:
            first = values[name].filter(pl.col("row").diff().ne_missing(0))
            column.scatter(first["row"], first["text"])
        rows = rows.with_columns(column)
    return rows


def _name(tag: str) -> str:
    name = tag.rpartition("}")[2]
    return name if tag.startswith(OURS) else RENAMED.get(name, name)
