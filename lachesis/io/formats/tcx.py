"""Garmin's Training Center XML."""

from collections.abc import Iterator

from lachesis.io import markup
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import LINE, PLAIN, Record, Table, chunked

RENAMED = {
    "Time": "time",
    "LongitudeDegrees": "lon",
    "LatitudeDegrees": "lat",
    "AltitudeMeters": "altitude_m",
    "Speed": "speed_mps",
    "Value": "HeartRateBpm",
}


@reads(markup.rooted_at("TrainingCenterDatabase"))
def read(file: File) -> Iterator[Table]:
    def records() -> Iterator[Record]:
        for point in markup.elements(file, "Trackpoint"):
            values = {RENAMED.get(name, name): text for name, text in markup.leaves(point).items()}
            yield {LINE: point.sourceline, **dict.fromkeys(PLAIN), **values}
            markup.discard(point)

    yield Table(
        file.name,
        "TCX",
        file.stem,
        lambda: chunked(file.name, records()),
        PLAIN,
        crs=WGS84,
        when_empty="it has no track points",
    )
