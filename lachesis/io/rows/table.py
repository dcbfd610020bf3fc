"""Rows as a format holds them, before anything is known of what they mean."""

import json
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, field
from itertools import islice
from types import NoneType
from typing import Any

import polars as pl

from lachesis.errors import InputError
from lachesis.io import limits

# Columns that a format adds: where each row is, and optionally why it is no fix.
LINE = "\0line"
SKIP = "\0skip"
# Columns that a format makes from its geometries.
X, Y, Z = "geometry x", "geometry y", "geometry z"

# The roles of a format that names its own columns.
PLAIN = {"time": "time", "lon": "lon", "lat": "lat"}
# Columns of such a format in which people may have written their subjects' names.
FREE_TEXT = ("track", "label")
# The folder that names the monthly files of everyone's Google Takeout.
TAKEOUT = "Semantic Location History"
CHUNK_RECORDS = 50_000

Record = dict[str, Any]
# Columns' names by role.
Roles = dict[str, str]


class NotATrack(InputError):
    """The file holds something else. In a folder or archive, it is passed over."""


@dataclass
class Table:
    """`chunks` may be called again, to look ahead. The fields after it are what the file states."""

    name: str
    format: str
    device: str
    chunks: Callable[[], Iterator[pl.DataFrame]]
    roles: Mapping[str, str] = field(default_factory=dict)
    zone: str | None = None
    crs: str | None = None
    has_header: bool = True
    unit: str = "line"
    locate: Callable[[int], str] | None = None  # for a table that joins several files
    when_empty: str = "it has no rows"
    note: str | None = None  # completes a sentence that starts with the name
    one_of_several: bool = False  # such as a workbook's sheets, which need not all be tracks
    layout: str | None = None  # if it shares its questions with tables of other columns
    bare_speed: str = "speed"  # the role of a speed whose unit neither name nor movement shows
    starts_at_zero: bool = False  # its times are seconds since a start that it does not give
    # Columns that turn out to be wanted only as numbers. A format may then give them as such.
    numeric: set[str] = field(default_factory=set)

    def place(self, line: int) -> str:
        return self.locate(line) if self.locate else f"{self.name}, {self.unit} {line}"

    def read(self) -> Generator[pl.DataFrame, None, None]:
        """The chunks that hold anything, with no name that polars would take for a pattern."""
        for chunk in self.chunks():
            if len(chunk) and columns_of(chunk):
                chunk.columns = [re.sub(r"^(\*|\^.*\$)$", r"(\1)", name) for name in chunk.columns]
                yield chunk

    def column(self, name: str) -> Iterator[pl.Series]:
        """One column of the whole table, piece by piece."""
        return (chunk[name] for chunk in self.read() if name in chunk)


def columns_of(chunk: pl.DataFrame) -> list[str]:
    return [name for name in chunk.columns if name not in (LINE, SKIP)]


def check_width(name: str, columns: Sized) -> None:
    if len(columns) > limits.MAX_COLUMNS:
        raise InputError(f"{name} has more than the limit of {limits.MAX_COLUMNS:,} columns.")


def numbered(records: Iterable[Record]) -> Iterator[Record]:
    for number, record in enumerate(records, 1):
        record[LINE] = number
        yield record


def chunked(name: str, records: Iterable[Record]) -> Iterator[pl.DataFrame]:
    """Gather records, each with a LINE, into chunks of text. A column that appears, stays."""
    records = iter(records)
    names: Record = {}
    while some := list(islice(records, CHUNK_RECORDS)):
        for record in some:
            names.update(record)
        check_width(name, names)
        yield pl.DataFrame([_series(key, [each.get(key) for each in some]) for key in names])


def _series(name: str, values: list[Any]) -> pl.Series:
    if name == LINE:
        return pl.Series(name, values, pl.Int64)
    types = set(map(type, values)) - {NoneType}
    if types <= {str}:
        return pl.Series(name, values, pl.String)
    if types in ({int}, {float}):
        return pl.Series(name, values, strict=False).cast(pl.String)
    texts = [each if each is None or isinstance(each, str) else json.dumps(each) for each in values]
    return pl.Series(name, texts, pl.String)
