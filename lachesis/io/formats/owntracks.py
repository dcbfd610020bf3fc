"""OwnTracks: the Recorder's .rec files, and its messages as JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lachesis.io import text
from lachesis.io.documents import items, mapped, shows
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.formats.json_records import path_of
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import LINE, PLAIN, SKIP, Record, Table, chunked

RENAMED = {
    "tst": "time",
    "acc": "accuracy_m",
    "alt": "altitude_m",
    "vel": "speed_kmh",
    "cog": "heading_deg",
}


@reads(lambda file: re.match(rb"\d{4}-\S+Z\t[^\t\n]*\t\{", text.opening(file)))
def read_rec(file: File) -> Iterator[Table]:
    def records() -> Iterator[Record]:
        for number, line in text.lines(file, ends=r"\}"):
            try:
                yield _record(number, json.loads(line.split("\t", 2)[2]))
            except (IndexError, ValueError, RecursionError):
                yield {LINE: number, SKIP: "malformed", **dict.fromkeys(PLAIN)}

    yield Table(
        file.name, "OwnTracks", file.stem, lambda: chunked(file.name, records()), PLAIN, crs=WGS84
    )


@reads(lambda file: shows(file, rb'"_type"\s*:\s*"location"') and not shows(file, rb'"geometry"'))
def read_json(file: File) -> Iterator[Table]:
    def chunks() -> Iterator[Any]:
        messages = enumerate(items(file, path_of(file)), 1)
        return chunked(file.name, (_record(number, message) for number, message in messages))

    yield Table(file.name, "OwnTracks", file.stem, chunks, PLAIN, crs=WGS84, unit="record")


def _record(number: int, message: Any) -> Record:
    message = mapped(message)
    record = {LINE: number, **dict.fromkeys(PLAIN)}
    if message.get("_type") != "location":
        return record | {SKIP: "not_gps"}
    record |= {RENAMED.get(key, key): value for key, value in message.items() if key[:1] != "_"}
    if len(topic := str(message.get("topic")).split("/")) == 3:  # owntracks/user/device
        return record | {"subject": topic[1], "device": "/".join(topic[1:])}
    # Only some messages have a topic, and rows left blank beside those would count as undeployed.
    device = message.get("device") or message.get("tid")
    return record | {"subject": message.get("username") or device, "device": device}
