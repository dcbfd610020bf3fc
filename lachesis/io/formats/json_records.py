"""Any other JSON that is a list of records, or has one record on each line."""

from collections.abc import Iterator
from typing import Any

from lachesis.io.documents import items, mapped, shows
from lachesis.io.files import File
from lachesis.io.formats import LAST_RESORT, reads
from lachesis.io.rows.table import Record, Table, chunked, numbered


def path_of(file: File) -> str:
    """Where the records are: in the outermost list, or each in a document of its own."""
    if shows(file, rb"^\["):
        return "item"
    inside = shows(file, rb'^\{[^{}]*?"(\w+)"\s*:\s*\[\s*\{')
    return f"{inside[1].decode()}.item" if inside else ""


@reads(lambda file: shows(file, rb"") is not None, LAST_RESORT)
def read(file: File) -> Iterator[Table]:
    yield Table(
        file.name,
        "JSON",
        file.stem,
        lambda: chunked(file.name, numbered(map(_flat, items(file, path_of(file))))),
        unit="record",
    )


def _flat(item: Any, prefix: str = "") -> Record:
    record: Record = {}
    for key, value in mapped(item).items():
        record |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return record
