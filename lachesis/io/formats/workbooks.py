"""Workbooks: xlsx, xls and ods. Each sheet is a table."""

import io
import re
import struct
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
_ODS_ROWS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}number-rows-repeated"
_ODS_COLUMNS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}number-columns-repeated"
_ODS_SPACES = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}c"
# Kinds of record, which [MS-XLS] calls FilePass, EOF and MulRk, and all that fill cells.
_XLS_PASSWORD, _XLS_END, _XLS_RUN = 0x2F, 0x0A, 0xBD
_XLS_CELLS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _XLS_RUN}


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
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(content)) as streams:
            if not streams.listdir():
                raise InputError(f"{file.name} is cut short or damaged.")
            if streams.exists("EncryptedPackage"):
                raise InputError(f"{file.name} has a password. Save it again without one.")
            if not (name := next(filter(streams.exists, ("Workbook", "Book")), None)):
                raise NotATrack(f"{file.name} is a document, not a workbook.")
            cells = _xls_cells(streams.openstream(name).read())
    except InputError:
        raise
    except (OSError, ValueError, struct.error) as error:
        raise InputError(f"{file.name} is damaged ({error}).") from None
    if cells is None:
        raise InputError(f"{file.name} has a password. Save it again without one.")
    _check_size(file, cells=cells)
    return "Excel"


def _check_zipped(file: File, content: bytes) -> str:
    with explained(file.name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_size(file, sum(entry.file_size for entry in archive.infolist()))
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            parts = (name for name in names if name.startswith("xl/") and name.endswith(".xml"))
            _check_size(file, cells=sum(_xlsx_cells(archive, name) for name in parts))
            return "Excel"
        if {"mimetype", "content.xml"} <= set(names) and b"spreadsheet" in archive.read("mimetype"):
            opener = partial(archive.open, "content.xml")
            _check_size(file, *_ods_size(replace(file, size=0, opener=opener)))
            return "OpenDocument"
    raise NotATrack(f"{file.name} is a document, not a workbook.")


def _check_size(file: File, size: int = 0, cells: int = 0) -> None:
    """A sheet takes memory for every cell up to its farthest one, filled or not."""
    if size > limits.MAX_WORKBOOK_BYTES or cells > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"{file.name} is past the limit for workbooks: {limits.MAX_SHEET_CELLS:,} cells, "
            f"or {limits.MAX_WORKBOOK_BYTES // limits.GB} GB unpacked. Save it as CSV."
        )


def _xls_cells(records: bytes) -> int | None:
    """None if they are encrypted. Each record starts with its kind and its length."""
    total = width = height = at = 0
    while at + 4 <= len(records):
        kind, length = struct.unpack_from("<HH", records, at)
        if kind == _XLS_PASSWORD:
            return None
        if kind == _XLS_END:
            total, width, height = total + width * height, 0, 0
        elif kind in _XLS_CELLS:
            row, column = struct.unpack_from("<HH", records, at + 4)
            column += length // 6 - 2 if kind == _XLS_RUN else 0
            width, height = max(width, column + 1), max(height, row + 1)
        at += 4 + length
    return total + width * height


def _ods_size(content: File) -> tuple[int, int]:
    """Characters and cells. One element may stand for many rows, cells or spaces."""

    def repeats(element: Any, attribute: str) -> int:
        return int(re.sub(r"^\D*0*|\D", "", element.get(attribute, "1"))[:12] or 1)

    def length(cell: Any) -> int:
        spaces = sum(repeats(each, _ODS_SPACES) for each in cell.iter("{*}s"))
        said = (text for name, text in cell.items() if name.endswith(("value", "formula")))
        return spaces + sum(map(len, (*cell.itertext(), *said)))

    size = cells = rows = width = height = 0
    for element in markup.elements(content, "table-row", "table"):
        if markup.local_name(element) == "table":
            cells, rows, width, height = cells + width * height, 0, 0, 0
        else:
            down, across = repeats(element, _ODS_ROWS), 0
            rows += down
            for cell in element:
                across += (copies := repeats(cell, _ODS_COLUMNS))
                if (each := length(cell)) or any("value" in name for name in cell.attrib):
                    size, width, height = size + each * copies * down, max(width, across), rows
        markup.discard(element)
    return size, cells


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
