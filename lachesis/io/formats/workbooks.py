"""Workbooks: xlsx, xls and ods. Each sheet is a table."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import polars as pl

from lachesis.errors import InputError
from lachesis.io import limits, markup
from lachesis.io.files import File, explained
from lachesis.io.formats import reads
from lachesis.io.rows import headings
from lachesis.io.rows.cells import spelling
from lachesis.io.rows.header import SEARCHED_ROWS, Header, find_header
from lachesis.io.rows.table import LINE, NotATrack, Table
from lachesis.io.sensors import exports

CHUNK_ROWS = 250_000
# A cell with only a time of day falls on the day before Excel's calendar starts.
NO_DATE = r"^1899-12-3[01] "
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # as xls is, and any Office document with a password
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_workbook(file: File) -> bool:
    """Or another Office document, which only its inside tells apart."""
    return file.head.startswith((b"PK", COMPOUND_FILE))


@reads(is_workbook)
def read(file: File) -> Iterator[Table]:
    import fastexcel

    with file.on_disk() as path:
        _check_size(file, path.stat().st_size)
        content = path.read_bytes()
        check = _check_compound if content.startswith(COMPOUND_FILE) else _check_zipped
        format = check(file, content)
        try:
            book = fastexcel.read_excel(content)
            sheets = {name: _as_text(book, name, format) for name in book.sheet_names}
        except fastexcel.FastExcelError as error:
            raise InputError(f"{file.name} is damaged ({str(error).splitlines()[0]}).") from None
    headers = {
        name: find_header(file.name, cells.head(SEARCHED_ROWS).fill_null("").rows())
        for name, cells in sheets.items()
        if cells.width > 1
    }
    if not headers:
        raise NotATrack(f"{file.name} has no table in any sheet.")
    tracks = [
        name
        for name, header in headers.items()
        if headings.named(header.names, "lat") or not header.found
    ]
    tables = {
        name: Table(
            f"{file.name}, sheet {name}" if len(headers) > 1 else file.name,
            format,
            header.device or (name if len(tracks) > 1 else file.stem),
            partial(_rows(sheets.pop(name), header).iter_slices, CHUNK_ROWS),
            has_header=header.found,
            unit="row",
            one_of_several=len(headers) > 1,
        )
        for name, header in headers.items()
    }
    if "Metadata Device" in tables:
        yield from exports.phyphox(file.stem, {spelling(name): tables[name] for name in tables})
    else:
        yield from tables.values()


def _as_text(book: Any, name: str, format: str) -> pl.DataFrame:
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    cells: pl.DataFrame = load(dtypes="string").to_polars()
    if format == "Excel":
        return cells
    # OpenDocument's times of day are durations, which fastexcel gives in no other type.
    clocks = load(dtypes="duration").to_polars()
    return cells.with_columns(
        cells[each.name].fill_null(each.dt.strftime("%T%.f"))
        for each in clocks.cast(pl.Int64).cast(pl.Datetime("ms"))
        if each.count()
    )


def _rows(cells: pl.DataFrame, header: Header) -> pl.DataFrame:
    cells = cells.rename(dict(zip(cells.columns, header.names, strict=True)))
    cells = cells.select(pl.all().str.replace(NO_DATE, ""))
    return cells.with_row_index(LINE, 1).slice(header.start)


def _check_compound(file: File, content: bytes) -> str:
    """Its directory names its streams in UTF-16. An xls sheet has at most 65,536 by 256 cells."""

    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in content

    if has("EncryptedPackage"):
        raise InputError(f"{file.name} has a password. Save it again without one.")
    if not (has("Workbook") or has("Book")):
        raise NotATrack(f"{file.name} is a document, not a workbook.")
    return "Excel"


def _check_zipped(file: File, content: bytes) -> str:
    """A sheet takes memory for every cell up to its farthest one, filled or not."""
    with explained(file.name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_size(file, sum(entry.file_size for entry in archive.infolist()))
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            parts = (name for name in names if name.startswith("xl/") and name.endswith(".xml"))
            _check_size(file, cells=sum(_xlsx_cells(archive, name) for name in parts))
            return "Excel"
        if {"mimetype", "content.xml"} <= set(names) and b"spreadsheet" in archive.read("mimetype"):
            opener = partial(archive.open, "content.xml")
            _check_size(file, cells=_ods_cells(replace(file, size=0, opener=opener)))
            return "OpenDocument"
    raise NotATrack(f"{file.name} is a document, not a workbook.")


def _check_size(file: File, size: int = 0, cells: int = 0) -> None:
    if size > limits.MAX_WORKBOOK_BYTES or cells > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"{file.name} is past the limit for workbooks: {limits.MAX_SHEET_CELLS:,} cells, "
            f"or {limits.MAX_WORKBOOK_BYTES // limits.GB} GB unpacked. Save it as CSV."
        )


def _ods_cells(content: File) -> int:
    """One element may stand for many rows or cells, as the empty ones after the last do."""

    def repeats(element: Any, what: str) -> int:
        count = element.get(f"{_ODS}number-{what}-repeated", "")
        return int(count[:12]) if count.isdecimal() else 1

    total = rows = width = height = 0
    for element in markup.elements(content, "table-row", "table"):
        if markup.local_name(element) == "table":
            total, rows, width, height = total + width * height, 0, 0, 0
        else:
            rows, across = rows + repeats(element, "rows"), 0
            for cell in element:
                across += repeats(cell, "columns")
                if len(cell) or any("value" in name for name in cell.attrib):
                    width, height = max(width, across), rows
        markup.discard(element)
    return total


def _xlsx_cells(archive: zipfile.ZipFile, name: str) -> int:
    width, height, xml = 0, 0, b""
    with archive.open(name) as sheet:
        while data := sheet.read(4 * limits.MB):
            xml = xml[-200:] + data
            filled = re.findall(rb""" r=["']([A-Z]{1,3})(\d{1,9})["'][^>]*(?<!/)>""", xml)
            for letters in {letters for letters, _ in filled}:
                width = max(width, reduce(lambda total, each: total * 26 + each - 64, letters, 0))
            height = max([height, *map(int, {row for _, row in filled})])
    return width * height
