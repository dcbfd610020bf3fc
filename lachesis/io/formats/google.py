"""Google Timeline: the phones' exports, and Takeout's Records and Semantic Location History."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

from lachesis.io.documents import dig, items, listed, mapped, shows
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import PLAIN, TAKEOUT, NotATrack, Record, Table, chunked, numbered

VISITS_NOTE = "has visits but no fixes, so the start and end of each visit stand in for them"

Records = Callable[[], Iterator[Record]]


@reads(lambda file: shows(file, rb'(?s)^\{\s*"locations"\s*:.*"latitudeE7"'))
def read_records(file: File) -> Iterator[Table]:
    yield _table(file, lambda: map(_location, items(file, "locations.item")), file.stem)


@reads(lambda file: shows(file, rb'"semanticSegments"|"rawSignals"'))
def read_android(file: File) -> Iterator[Table]:
    def fixes() -> Iterator[Record]:
        yield from _paths(items(file, "semanticSegments.item"))
        for signal in items(file, "rawSignals.item"):
            if position := mapped(signal, "position"):
                yield _point(position.get("LatLng"), position.get("timestamp")) | {
                    "accuracy_m": position.get("accuracyMeters"),
                    "altitude_m": position.get("altitudeMeters"),
                    "speed_mps": position.get("speedMetersPerSecond"),
                    "source": position.get("source"),
                }

    yield _fixes_or_visits(file, fixes, "semanticSegments.item")


@reads(lambda file: shows(file, rb'(?s)^\[(?=.*"startTime").*"geo:'))
def read_ios(file: File) -> Iterator[Table]:
    yield _fixes_or_visits(file, lambda: _paths(items(file, "item")), "item")


@reads(lambda file: shows(file, rb'^\{\s*"timelineObjects"'))
def read_history(file: File) -> Iterator[Table]:
    def fixes() -> Iterator[Record]:
        for entry in items(file, "timelineObjects.item"):
            for point in listed(entry, "activitySegment", "simplifiedRawPath", "points"):
                mode = dig(entry, "activitySegment", "activityType")
                yield _e7(point, "latE7", "lngE7", _stamp(point, "timestamp")) | {"mode": mode}
            if visit := mapped(entry, "placeVisit"):
                for end in ("startTimestamp", "endTimestamp"):
                    time = _stamp(visit.get("duration"), end)
                    yield _e7(visit.get("location"), "latitudeE7", "longitudeE7", time)

    root = next((folder for folder in file.location.parents if folder.name == TAKEOUT), None)
    if root and file.sibling(root.parent / "Records.json"):
        raise NotATrack(f"{file.name} only summarises Records.json.")
    yield _table(file, fixes, TAKEOUT if root else file.stem)


def _table(file: File, records: Records, device: str, note: str | None = None) -> Table:
    def chunks() -> Iterator[Any]:
        return chunked(file.name, numbered(records()))

    return Table(
        file.name, "Google Timeline", device, chunks, PLAIN, crs=WGS84, unit="record", note=note
    )


def _fixes_or_visits(file: File, fixes: Records, segments: str) -> Table:
    def visits() -> Iterator[Record]:
        for segment in items(file, segments):
            if place := mapped(segment, "visit", "topCandidate"):
                where = dig(place, "placeLocation", "latLng") or place.get("placeLocation")
                for end in ("startTime", "endTime"):
                    yield _point(where, segment.get(end)) | {"place": place.get("semanticType")}

    if next(fixes(), None):
        return _table(file, fixes, file.stem)
    return _table(file, visits, file.stem, VISITS_NOTE)


def _location(entry: Any) -> Record:
    entry = mapped(entry)
    record = _e7(
        entry, "latitudeE7", "longitudeE7", entry.get("timestamp") or entry.get("timestampMs")
    )
    record["device"] = entry.get("deviceTag")
    record["accuracy_m"] = entry.get("accuracy")
    record["altitude_m"] = entry.get("altitude")
    record["speed_mps"] = entry.get("velocity")
    record["heading_deg"] = entry.get("heading")
    record["source"] = entry.get("source")
    record["activity"] = (
        "activity" in entry and dig(entry, "activity", 0, "activity", 0, "type")
    ) or None
    return record


def _paths(segments: Iterator[Any]) -> Iterator[Record]:
    for segment in segments:
        for step in listed(segment, "timelinePath"):
            yield _point(dig(step, "point"), dig(step, "time") or _offset_time(segment, step))


def _offset_time(segment: Any, step: Any) -> str | None:
    try:
        minutes = float(step["durationMinutesOffsetFromStartTime"])
        return (
            datetime.fromisoformat(segment["startTime"]) + timedelta(minutes=minutes)
        ).isoformat()
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def _point(written: Any, time: Any) -> Record:
    """From "52.5°, 13.4°" or "geo:52.5,13.4"."""
    lat, _, lon = str(written or "").removeprefix("geo:").replace("°", "").partition(",")
    return {"time": time, "lon": lon.strip(), "lat": lat}


def _e7(entry: Any, lat: str, lon: str, time: Any) -> Record:
    return {"time": time, "lon": _degrees(dig(entry, lon)), "lat": _degrees(dig(entry, lat))}


def _degrees(e7: Any) -> Any:
    if not isinstance(e7, int | float):
        return None
    return (e7 - 2**32 if e7 >= 2**31 else e7) / 1e7  # Some exports lose the sign.


def _stamp(entry: Any, key: str) -> Any:
    return dig(entry, key) or dig(entry, f"{key}Ms")
