"""Garmin's FIT activities."""

import struct
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from lachesis.errors import InputError
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import PLAIN, Record, Table, chunked, numbered

DEGREES_PER_SEMICIRCLE = 180 / 2**31
RENAMED = {
    "altitude": "altitude_m",
    "enhanced_altitude": "altitude_m",
    "speed": "speed_mps",
    "enhanced_speed": "speed_mps",
    "gps_accuracy": "accuracy_m",
}


@reads(lambda file: file.head[8:12] == b".FIT")
def read(file: File) -> Iterator[Table]:
    yield Table(
        file.name,
        "FIT",
        file.stem,
        lambda: chunked(file.name, numbered(_records(file))),
        PLAIN,
        crs=WGS84,
        unit="record",
        when_empty="it holds no recorded activity",
    )


def _records(file: File) -> Iterator[Record]:
    import fitdecode

    with file.open() as stream:
        frames = fitdecode.FitReader(
            stream,
            check_crc=fitdecode.CrcCheck.RAISE,
            error_handling=fitdecode.ErrorHandling.IGNORE,
        )
        try:
            for frame in frames:
                if isinstance(frame, fitdecode.FitDataMessage) and frame.name == "record":
                    yield _record({field.name: field.value for field in frame if field.field})
        except InputError:
            raise
        except (fitdecode.FitError, struct.error, AssertionError, TypeError, ValueError) as error:
            raise InputError(f"{file.name} is cut short or damaged ({error}).") from None


def _record(fields: dict[str, Any]) -> Record:
    time = fields.pop("timestamp", None)  # A plain number counts from when the device started.
    record: Record = {"time": time.isoformat() if isinstance(time, datetime) else None}
    for axis, name in (("lon", "position_long"), ("lat", "position_lat")):
        value = fields.pop(name, None)
        record[axis] = value * DEGREES_PER_SEMICIRCLE if isinstance(value, int) else None
    return record | {
        RENAMED.get(name, name): value
        for name, value in fields.items()
        if isinstance(value, int | float | str)
    }
