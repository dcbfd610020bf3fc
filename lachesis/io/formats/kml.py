"""KML tracks and timed points. A KMZ file is a zip archive that holds one."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from lachesis.io import markup
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import LINE, PLAIN, SKIP, Record, Table, chunked


@reads(markup.rooted_at("kml"))
def read(file: File) -> Iterator[Table]:
    """Beside a track, points only mark its ends and sights, so they count only without one."""
    parse = _track_points if markup.contains(file, "Track", "Placemark") else _point

    def records() -> Iterator[Record]:
        parent, folder = None, None
        for placemark in markup.elements(file, "Placemark"):
            if placemark.getparent() is not parent:
                parent = placemark.getparent()
                folder = parent.findtext("{*}name")
            yield from parse(placemark, folder)
            markup.discard(placemark)

    yield Table(
        file.name,
        "KML",
        file.stem,
        lambda: chunked(file.name, records()),
        PLAIN,
        crs=WGS84,
        when_empty="it has no tracks or points, and plain lines have no times",
    )


def _track_points(placemark: Any, folder: str | None) -> Iterator[Record]:
    own = {"track": placemark.findtext("{*}name") or folder, **_data(placemark)}
    for track in placemark.iter("{*}Track"):
        times, places = track.findall("{*}when"), track.findall("{*}coord")
        arrays = {
            each.get("name", ""): [value.text for value in each]
            for each in track.iter("{*}SimpleArrayData")
        }
        arrays = {name: values for name, values in arrays.items() if len(values) == len(places)}
        shared = own if len(times) in (0, len(places)) else own | {SKIP: "malformed"}
        for at, (time, place) in enumerate(zip_longest(times[: len(places)], places)):
            record = shared | {name: values[at] for name, values in arrays.items()}
            record |= {LINE: place.sourceline, "time": None if time is None else time.text}
            yield _placed(record, place.text)


def _point(placemark: Any, folder: str | None) -> Iterator[Record]:
    if (place := placemark.findtext(".//{*}Point/{*}coordinates")) is None:
        return
    record = {LINE: placemark.sourceline, "track": folder, **_data(placemark)}
    stamps = (placemark.findtext(path) for path in ("{*}TimeStamp/{*}when", "{*}TimeSpan/{*}begin"))
    stated = (record.get(name) for name in ("time", "timestamp"))
    yield _placed(record | {"time": next(filter(None, (*stamps, *stated)), None)}, place)


def _data(placemark: Any) -> Record:
    data = placemark.iterfind("{*}ExtendedData/{*}Data")
    simple = placemark.iterfind("{*}ExtendedData/{*}SchemaData/{*}SimpleData")
    return {each.get("name", ""): each.findtext("{*}value") or None for each in data} | {
        each.get("name", ""): each.text for each in simple
    }


def _placed(record: Record, coordinates: str | None) -> Record:
    lon, lat, height = [*(coordinates or "").replace(",", " ").split(), None, None, None][:3]
    return ({"altitude_m": height} if height else {}) | record | {"lon": lon, "lat": lat}
