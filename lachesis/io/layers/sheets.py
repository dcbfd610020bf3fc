"""Small tables that people type, in CSV or a workbook, found by what their headers must hold."""

import csv
import re
from collections.abc import Callable, Iterator

import polars as pl

from lachesis.errors import InputError
from lachesis.io import limits, text
from lachesis.io.files import File, Meter, Sources, gather
from lachesis.io.formats import opened
from lachesis.io.formats.delimited import is_delimited
from lachesis.io.formats.workbooks import is_workbook
from lachesis.io.rows import cells
from lachesis.io.rows.header import SEARCHED_ROWS
from lachesis.io.rows.table import LINE, Table, check_width

# These files are held in memory whole.
MAX_BYTES = 1 * limits.GB
_SURPLUS = "\0surplus"

HeaderTest = Callable[[list[str]], object]


def files_in(source: Sources) -> Iterator[tuple[File, Iterator[Table]]]:
    for file, tables in opened(gather(source, Meter())):
        check_size(file, file.size)
        yield file, tables


def check_size(file: File, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{file.name} is past the limit of {MAX_BYTES // limits.GB} GB. Give a part of it."
        )


def whole_text(file: File) -> bytes:
    content = bytearray()
    for piece in text.pieces(file, text.BLOCK_BYTES):
        content += piece
        check_size(file, len(content))
    return bytes(content)


def sheets(
    file: File, tables: Iterator[Table], is_header: HeaderTest
) -> Iterator[tuple[str, pl.DataFrame]]:
    """The file's tables that have such a header, by name, as text with each row's `LINE`."""
    if is_delimited(file):
        if (rows := _delimited(file, is_header)) is not None:
            yield file.stem, rows
    elif is_workbook(file):
        for table in tables:
            chunks = list(table.read())
            if chunks and is_header(chunks[0].columns):
                name = table.name.rpartition(", sheet ")[2] if table.one_of_several else file.stem
                yield name, _tidied(pl.concat(chunks))


def spelled(names: list[str], spellings: str) -> list[str]:
    """The names that have one of the spellings, in the order of those."""
    ranks = spellings.split()
    found = (name for name in names if cells.spelling(name) in ranks)
    return sorted(found, key=lambda name: ranks.index(cells.spelling(name)))


def as_text(rows: pl.DataFrame) -> pl.DataFrame:
    """The columns that can be text, without padding, and null where they say nothing."""
    plain = (
        each
        for each in rows
        if not (each.dtype.is_nested() or each.dtype in (pl.Binary, pl.Object))
    )
    return pl.DataFrame([column if column.name == LINE else _text(column) for column in plain])


def _text(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.BaseExtension):
        column = column.ext.storage()
    text = column.cast(pl.String).str.replace_many({"\0": "", "\xa0": " "}).str.strip_chars()
    if column.dtype.is_float():
        text = text.str.strip_suffix(".0")
    # "None" can be what a field team found, so it is no blank here.
    blank = text.str.to_lowercase().is_in(["", "na", "n/a", "#n/a", "nan", "null", "-"])
    return text.str.replace(cells.GUARDED, "$1").set(blank.fill_null(False), None)


def _tidied(rows: pl.DataFrame) -> pl.DataFrame:
    """Without empty rows, or a last row of totals. A fuel station can be called Total too, but
    then its row has other words."""
    rows = as_text(rows).filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
    last = rows.drop(LINE).tail(1).rows()
    words = [cell.lower() for row in last for cell in row if cell and re.search(r"[^\W\d]", cell)]
    return rows.head(-1) if words in (["total"], ["totals"], ["sum"]) else rows


def _delimited(file: File, is_header: HeaderTest) -> pl.DataFrame | None:
    content = whole_text(file).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = content.split(b"\n", SEARCHED_ROWS)
    for number, line in enumerate(lines[:SEARCHED_ROWS], 1):
        header = line[: csv.field_size_limit()].decode(errors="replace").replace("\0", "")
        splits = {
            mark: [
                name.strip()
                for name in next(csv.reader([header], delimiter=mark, skipinitialspace=True), [])
            ]
            for mark in "\t;|,"
        }
        separator = max(splits, key=lambda mark: len(splits[mark]))
        if is_header(names := splits[separator]):
            check_width(file.name, names)
            body = b"\n".join(lines[number:]).replace(
                f'{separator} "'.encode(), f'{separator}"'.encode()
            )
            return _rows(file, body, separator, names, number + 1)
    return None


def _rows(file: File, body: bytes, separator: str, names: list[str], line: int) -> pl.DataFrame:
    places = [str(place) for place in range(len(names) + 1)]
    try:
        rows = pl.read_csv(
            separator.join(places).encode() + b"\n" + body,
            separator=separator,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        raise InputError(f"{file.name}: a quote is misplaced or never closed.") from None
    rows.columns = [
        name
        if name[:1] not in ("", "*", "^") and name not in names[:place]
        else f"column {place + 1}"
        for place, name in enumerate([*names, _SURPLUS])
    ]
    rows = _tidied(rows.with_row_index(LINE, line))
    if len(wide := rows.drop_nulls(_SURPLUS)):
        raise InputError(
            f"{file.name}, line {wide[LINE][0]}: there are more cells than the header names. Put "
            f"quotes round any cell that holds {separator!r}."
        )
    return rows.drop(_SURPLUS)
