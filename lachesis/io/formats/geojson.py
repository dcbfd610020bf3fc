"""GeoJSON points and timed lines, and both encodings of OGC Moving Features (MF-JSON)."""

from collections.abc import Iterator
from typing import Any

from lachesis.io.documents import dig, items, listed, mapped, shows
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.geometry import crs_named
from lachesis.io.rows.table import LINE, SKIP, Record, Table, X, Y, Z, chunked

# Where converters keep the times of a line's vertices.
TIME_LISTS = ("datetimes", "coordTimes", "times", "timestamps", "time")


def is_geojson(file: File) -> object:
    return shows(
        file,
        rb'"type"\s*:\s*"(Feature|FeatureCollection)"|"features"\s*:|"temporalGeometry"|"geometry"\s*:\s*\{',
    )


@reads(is_geojson)
def read(file: File) -> Iterator[Table]:
    path = (
        "features.item"
        if shows(file, rb'"features"\s*:|"FeatureCollection"')
        else "item"
        if shows(file, rb"^\[")
        else ""
    )
    moving = shows(file, rb'"temporalGeometry"|"datetimes"')
    # RFC 7946 allows only WGS 84, but GIS programs still write a `crs`, or grid metres without one.
    stated = shows(file, rb'"crs"\s*:\s*\{[^}]*?"name"\s*:\s*"([^"]+)"')
    crs = crs_named(file.name, stated[1].decode().replace("\\", "")) if stated else None

    def records() -> Iterator[Record]:
        for number, feature in enumerate(items(file, path), 1):
            own = {LINE: number, **mapped(feature, "properties")}
            if (name := dig(feature, "id")) is not None or (moving and path):
                own.setdefault("id", f"{file.stem} {number}" if name is None else name)
            yield from _vertices(feature, own)

    name = "MF-JSON" if moving else "GeoJSON"
    yield Table(
        file.name, name, file.stem, lambda: chunked(file.name, records()), crs=crs, unit="feature"
    )


def _vertices(feature: Any, own: Record) -> Iterator[Record]:
    if moving := mapped(feature, "temporalGeometry"):
        for part in listed(moving, "prisms") or listed(moving, "members") or [moving]:
            points = listed(part, "coordinates")
            yield from _along(points, listed(part, "datetimes"), own, _temporal(feature, part))
        return
    kind, points = dig(feature, "geometry", "type"), listed(feature, "geometry", "coordinates")
    if kind == "Point":
        yield own | _position(points)
    elif kind in ("LineString", "MultiPoint", "MultiLineString"):
        own |= mapped(own.pop("coordinateProperties", None))
        lists = {name: own.pop(name) for name in list(own) if isinstance(own[name], list)}
        if kind == "MultiLineString":
            points, lists = _flat(points), {name: _flat(each) for name, each in lists.items()}
        times = next((lists.pop(name) for name in TIME_LISTS if name in lists), None)
        yield from _along(points, times or [dig(point, 3) for point in points], own, lists)
    else:
        yield own | _position([])


def _along(
    points: list[Any], times: list[Any], own: Record, lists: dict[str, list[Any]]
) -> Iterator[Record]:
    if len(times) != len(points):
        own = own | {SKIP: "malformed"}
    # A trajectory's list is one short if it describes the steps, and has one value if constant.
    own = own | {name: values[0] for name, values in lists.items() if len(values) == 1}
    lists = {name: values for name, values in lists.items() if len(values) > 1}
    for at, point in enumerate(points):
        values = {name: dig(each, at) for name, each in lists.items()}
        yield own | values | _position(point) | {"time": dig(times, at)}


def _temporal(feature: Any, part: Any) -> dict[str, list[Any]]:
    """The moving properties that were measured at the positions' own times."""
    lists, times = {}, listed(part, "datetimes")
    for group in listed(feature, "temporalProperties"):
        at = {str(time): index for index, time in enumerate(listed(group, "datetimes"))}
        for name in mapped(group):
            if values := listed(group, name, "values"):
                same = group.get("datetimes") == times
                lists[name] = (
                    values if same else [dig(values, at.get(str(time), "")) for time in times]
                )
    return lists


def _position(point: Any) -> Record:
    position = {X: dig(point, 0), Y: dig(point, 1)}
    return position if (height := dig(point, 2)) is None else position | {Z: height}


def _flat(lists: list[Any]) -> list[Any]:
    return [item for each in lists for item in (each if isinstance(each, list) else [each])]
