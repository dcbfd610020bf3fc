"""A folder or archive from Sensor Logger or phyphox, whose files are read together."""

from collections.abc import Iterator
from contextlib import suppress

from lachesis.io import archives, text
from lachesis.io.files import File
from lachesis.io.formats import BY_NAME, delimited, reads
from lachesis.io.rows import cells
from lachesis.io.rows.table import NotATrack, Table
from lachesis.io.sensors import exports

# How each app's tables start, and the files that say more about them.
SENSOR_LOGGER, PHYPHOX = b"seconds_elapsed", exports.PHYPHOX_TIME.encode()
METADATA = {
    SENSOR_LOGGER: {"metadata": "Metadata.csv"},
    PHYPHOX: {"metadatatime": "meta/time.csv", "metadatadevice": "meta/device.csv"},
}
SENSORS = (*exports.SENSOR_LOGGER, "linearacceleration", "linearaccelerometer")


def _sensor(file: File) -> str:
    return cells.spelling(file.location.stem)


def _metadata(file: File, app: bytes) -> dict[str, File]:
    found = {key: file.sibling(file.location.parent / name) for key, name in METADATA[app].items()}
    return {key: each for key, each in found.items() if each}


def _app_of(file: File) -> bytes | None:
    """The app of whose export this file is one table."""
    if file.suffix != ".csv" or archives.is_packed(file):
        return None
    start = text.opening(file)[:40]
    for app in METADATA:
        if app in start and (_sensor(file) in SENSORS or _metadata(file, app)):
            return app
    return None


def _is_companion(file: File) -> bool:
    """Whether this is an export's metadata, or a sensor that recorded nothing."""
    if file.suffix != ".csv":
        return False
    if file.location.parts[-2:] in (("meta", "time.csv"), ("meta", "device.csv")):
        return any(word in file.head[:100] for word in (b"experiment time", b"property"))
    about = file if file.location.name == "Metadata.csv" else None
    if not file.size and not file.compressed:
        about = _metadata(file, SENSOR_LOGGER).get("metadata")
    return bool(about and b"appVersion" in about.head and len(file.neighbours) > 1)


@reads(_is_companion, BY_NAME)
def pass_over(file: File) -> Iterator[Table]:
    yield from ()


@reads(_app_of, BY_NAME)
def read(file: File) -> Iterator[Table]:
    app = _app_of(file)
    assert app
    members = (each for each in file.neighbours if each is file or _app_of(each) == app)
    if next(members) is not file:
        return  # The first has read them all.
    files = {_sensor(each): each for each in (file, *members)}
    tables = {}
    for key, each in (files | _metadata(file, app)).items():
        with suppress(NotATrack):
            tables[key] = next(delimited.read(each))
    name = file.folder if file.found or len(tables) > 1 else file.stem
    yield from (exports.phyphox if app == PHYPHOX else exports.sensor_logger)(name, tables)
