"""Excel workbooks. A table too long for one sheet runs on to further ones."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import polars.selectors as cs
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from lachesis.analyses.declaration import Kind
from lachesis.errors import InputError
from lachesis.io.export.columns import TEXT, with_iso_times

SHEET_ROWS = 1_048_575  # below the header
CELL_CHARACTERS = 32_767
TIME_WIDTH = 21


def write(batches: Iterator[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    # Lines are left out: one easily outgrows a cell.
    tables = (batch.drop(cs.binary()) for batch in batches)
    first = next(tables)
    title = re.sub(r"[\[\]:*?/\\']", "_", name)[:24] or "Sheet"
    with (
        TemporaryDirectory() as scratch,
        Workbook(path, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}) as book,
    ):
        sheet, row = _add_sheet(book, title, first.schema), 0
        for table in map(_as_cells, chain([first], tables)):
            writers = _writers(sheet, table.schema)
            for values in table.iter_rows():
                if row == SHEET_ROWS:
                    number = len(book.worksheets()) + 1
                    sheet, row = _add_sheet(book, f"{title} {number}", first.schema), 0
                    writers = _writers(sheet, table.schema)
                row += 1
                for column, value in enumerate(values):
                    if value is not None:
                        writers[column](row, column, value)


def _as_cells(table: pl.DataFrame) -> pl.DataFrame:
    table = with_iso_times(table).with_columns(
        TEXT.cast(pl.String), pl.when(cs.float().is_finite()).then(cs.float())
    )
    for column in table.select(TEXT):
        if (column.str.len_chars() > CELL_CHARACTERS).any():
            raise InputError(
                f"A value of {column.name} is longer than the {CELL_CHARACTERS:,} characters that "
                "an Excel cell holds. Export it as CSV."
            )
    return table


def _add_sheet(book: Workbook, title: str, schema: pl.Schema) -> Worksheet:
    sheet = book.add_worksheet(title)
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    for column, (name, dtype) in enumerate(schema.items()):
        width = TIME_WIDTH if dtype == pl.Datetime else 12
        sheet.set_column(column, column, max(width, len(name) + 2))
        _write_text(sheet, 0, column, name)
    return sheet


def _writers(sheet: Worksheet, schema: pl.Schema) -> list:
    """Each column's own method, since `write` would take some text for formulas or links."""
    special = {pl.String: partial(_write_text, sheet), pl.Boolean: sheet.write_boolean}
    return [special.get(dtype.base_type(), sheet.write_number) for dtype in schema.dtypes()]


def _write_text(sheet: Worksheet, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
