"""GPX 1.0 and 1.1."""

from collections.abc import Iterator
from typing import Any

from lachesis.io import markup
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.tables.positions import WGS84
from lachesis.io.tables.table import LINE, PLAIN, Record, Table, chunked

RENAMED = {"speed": "speed_mps", "fix": "fix_type", "name": "label"}


@reads(markup.rooted_at("gpx"))
def read(file: File) -> Iterator[Table]:
    """Waypoints and routes mark places and plans, so they count only if there is no track."""
    names = ["trkpt"] if markup.contains(file, "trkpt", "wpt", "rtept") else ["wpt", "rtept"]
    yield Table(
        file.name,
        "GPX",
        file.stem,
        lambda: chunked(file.name, _points(file, names)),
        PLAIN,
        zone="UTC",
        crs=WGS84,
        when_empty="it has no track points",
    )


def _points(file: File, names: list[str]) -> Iterator[Record]:
    fields: dict[str, str] = {}
    segment, track = None, {}
    for point in markup.elements(file, *names):
        if point.getparent() is not segment:
            segment = point.getparent()
            track = _track(segment.getparent())
        record = {
            LINE: point.sourceline,
            "time": None,
            "lon": point.get("lon"),
            "lat": point.get("lat"),
            **track,
        }
        for each in point.iterdescendants():
            if (value := each.text) is not None:
                if (tag := each.tag) not in fields:
                    fields[tag] = RENAMED.get(markup.local_name(each), markup.local_name(each))
                record[fields[tag]] = value
        yield record
        markup.discard(point)


def _track(track: Any) -> Record:
    name = None if track is None else track.findtext("{*}name")
    return {"track": name} if name else {}
