"""Formats that people bring and that are not read, each refused with what to do instead."""

from collections.abc import Iterator

from lachesis.io.files import File
from lachesis.io.formats import BY_NAME, reads
from lachesis.io.rows.table import NotATrack, Table

# A workbook takes memory for every cell up to its farthest, and only xlsx lets that be checked.
_SAVE = "which is not read. Save it as xlsx or CSV, with no password."
_PACK = "which is not read. Unpack it, or pack it as zip."
# By where each signature lies in the file.
SIGNATURES = {
    (0, b"\xd0\xcf\x11\xe0"): f"an old Office file such as xls, or one with a password, {_SAVE}",
    (38, b"application/vnd.oasis.opendocument.spreadsheet"): f"an ods workbook, {_SAVE}",
    (257, b"ustar\0"): f"a tar archive, {_PACK}",
    (257, b"ustar  \0"): f"a tar archive, {_PACK}",
    (0, b"7z\xbc\xaf"): f"a 7z archive, {_PACK}",
    (0, b"Rar!\x1a"): f"a rar archive, {_PACK}",
    (4, b"1AY&SY"): f"a bzip2 file, {_PACK}",
    (0, b"\xfd7zXZ"): f"an xz file, {_PACK}",
    (0, b"\x28\xb5\x2f\xfd"): f"a Zstandard file, {_PACK}",
}
SUFFIXES = {".ods": f"an ods workbook, {_SAVE}", ".xlsb": f"an xlsb workbook, {_SAVE}"}


def _what(file: File) -> str | None:
    found = (what for (at, mark), what in SIGNATURES.items() if file.head.startswith(mark, at))
    return next(found, SUFFIXES.get(file.suffix))


@reads(_what, BY_NAME)
def refuse(file: File) -> Iterator[Table]:
    yield from ()
    raise NotATrack(f"{file.name} is {_what(file)}")
