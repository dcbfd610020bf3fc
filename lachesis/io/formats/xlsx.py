"""Excel workbooks. Each sheet is a table."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial, reduce
from pathlib import Path

import polars as pl

from lachesis.errors import InputError
from lachesis.io import limits
from lachesis.io.files import File, explained
from lachesis.io.formats import reads
from lachesis.io.rows import columns
from lachesis.io.rows.cells import spelling
from lachesis.io.rows.header import SEARCHED_ROWS, Header, find_header
from lachesis.io.rows.table import LINE, NotATrack, Table
from lachesis.io.sensors import exports

CHUNK_ROWS = 250_000
# A cell with only a time of day falls on the day before Excel's calendar starts.
NO_DATE = r"^1899-12-3[01] "


@reads(lambda file: file.head.startswith(b"PK"))
def read(file: File) -> Iterator[Table]:
    import fastexcel

    with file.on_disk() as path:
        _check_size(file, path)
        try:
            book = fastexcel.read_excel(path.read_bytes())
            sheets = {
                name: book.load_sheet(
                    name, header_row=None, skip_rows=0, dtypes="string"
                ).to_polars()
                for name in book.sheet_names
            }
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
        if columns.named(header.names, "lat") or not header.found
    ]
    tables = {
        name: Table(
            f"{file.name}, sheet {name}" if len(headers) > 1 else file.name,
            "Excel",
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


def _rows(cells: pl.DataFrame, header: Header) -> pl.DataFrame:
    cells = cells.rename(dict(zip(cells.columns, header.names, strict=True)))
    cells = cells.select(pl.all().str.replace(NO_DATE, ""))
    return cells.with_row_index(LINE, 1).slice(header.start)


def _check_size(file: File, path: Path) -> None:
    """A sheet takes memory for every cell up to its farthest one, filled or not."""
    with explained(file.name), zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise NotATrack(f"{file.name} is a document, not a workbook.")
        unpacked = sum(entry.file_size for entry in archive.infolist())
        sheets = (
            name for name in archive.namelist() if name.startswith("xl/") and name.endswith(".xml")
        )
        if (
            unpacked > limits.MAX_WORKBOOK_BYTES
            or sum(_extent(archive, name) for name in sheets) > limits.MAX_SHEET_CELLS
        ):
            raise InputError(
                f"{file.name} is past the limit for workbooks: {limits.MAX_SHEET_CELLS:,} cells, "
                f"or {limits.MAX_WORKBOOK_BYTES // limits.GB} GB unpacked. Save it as CSV."
            )


def _extent(archive: zipfile.ZipFile, name: str) -> int:
    width, height, xml = 0, 0, b""
    with archive.open(name) as sheet:
        while data := sheet.read(4 * limits.MB):
            xml = xml[-200:] + data
            filled = re.findall(rb""" r=["']([A-Z]{1,3})(\d{1,9})["'][^>]*(?<!/)>""", xml)
            for letters in {letters for letters, _ in filled}:
                width = max(width, reduce(lambda total, each: total * 26 + each - 64, letters, 0))
            height = max([height, *map(int, {row for _, row in filled})])
    return width * height
