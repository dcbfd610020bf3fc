"""Formats that people bring and that are not read, each refused with what to do instead."""

from collections.abc import Iterator

from lachesis.io.files import File
from lachesis.io.formats import BY_NAME, reads
from lachesis.io.rows.table import NotATrack, Table

_PACK = "which is not read. Unpack it, or pack it as zip."
SIGNATURES = {
    b"7z\xbc\xaf": f"a 7z archive, {_PACK}",
    b"Rar!\x1a": f"a rar archive, {_PACK}",
    b"\x28\xb5\x2f\xfd": f"a Zstandard file, {_PACK}",
}
# A sheet takes memory for every cell up to its farthest, and this format hides where that is.
SUFFIXES = {".xlsb": "an xlsb workbook, which is not read. Save it as xlsx or CSV."}


def _what(file: File) -> str | None:
    found = (what for start, what in SIGNATURES.items() if file.head.startswith(start))
    return next(found, SUFFIXES.get(file.suffix))


@reads(_what, BY_NAME)
def refuse(file: File) -> Iterator[Table]:
    yield from ()
    raise NotATrack(f"{file.name} is {_what(file)}")
