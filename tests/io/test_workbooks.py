"""The workbooks other than xlsx."""

from datetime import date, time

import pytest
import xlwt

from lachesis.errors import InputError
from lachesis.io.layers.checks import read_checks
from tests.io.samples import CLEAN, read, rows, utc, zipped

HEADER = ("animal", "date", "time", "lon", "lat", "activity")
FIX = ("Ada", utc(2024, 6, 15, 10, 30, 5), 13.405, 52.52)
NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Fixes")
    styles = {date: "YYYY-MM-DD", time: "hh:mm:ss"}
    values = ("Ada", date(2024, 6, 15), time(10, 30, 5), 13.405, 52.52, "rest")
    for column, (name, value) in enumerate(zip(HEADER, values, strict=True)):
        sheet.write(0, column, name)
        sheet.write(1, column, value, xlwt.easyxf("", styles.get(type(value), "General")))
    book.save(path)
    return path


def cell(kind, value):
    attribute = "value" if kind == "float" else f"{kind}-value"
    return f'<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>'


def ods(path, far="", empty_columns=1018):
    """As LibreOffice writes it, with empty cells to the sheet's edges."""
    values = (
        cell("string", "Ada") + cell("date", "2024-06-15") + cell("time", "PT10H30M05S"),
        cell("float", 13.405) + cell("float", 52.52) + cell("string", "rest"),
    )
    padding = f'<table:table-cell table:number-columns-repeated="{empty_columns}"/>'
    table = (
        f"<table:table-row>{''.join(cell('string', name) for name in HEADER)}</table:table-row>"
        f"<table:table-row>{''.join(values)}{padding}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="1048574">{padding}{far}</table:table-row>'
    )
    content = (
        f"<office:document-content {NAMESPACES}><office:body><office:spreadsheet>"
        f'<table:table table:name="Fixes">{table}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": content,
    }
    return zipped(path, members)


@pytest.mark.parametrize("make", [xls, ods])
def test_dates_and_times_in_cells_of_their_own_types(tmp_path, make):
    path = make(tmp_path / "book")
    assert rows(path, timezone="UTC") == [FIX]
    assert read_checks(path, "UTC").select("subject", "time").rows() == [FIX[:2]]


@pytest.mark.parametrize("row", [cell("float", 1), '<table:table-cell table:formula="of:=1"/>'])
def test_a_far_cell_does_not_inflate_an_ods_workbook(tmp_path, row):
    with pytest.raises(InputError, match="limit for workbooks"):
        read(ods(tmp_path / "far.ods", row))


@pytest.mark.parametrize("text", ["a" * 2000, '<text:s text:c="2000"/>'], ids=["words", "spaces"])
def test_repeated_text_does_not_inflate_an_ods_workbook(tmp_path, text):
    filled = f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
    with pytest.raises(InputError, match="limit for workbooks"):
        read(ods(tmp_path / "long.ods", filled, empty_columns=1))


def test_far_cells_do_not_inflate_an_xls_workbook(tmp_path):
    book = xlwt.Workbook()
    for name in "ab":
        sheet = book.add_sheet(name)
        for row, column in ((0, 0), (65_535, 254), (65_535, 255)):
            sheet.write(row, column, 1)
    book.save(tmp_path / "far.xls")
    with pytest.raises(InputError, match="limit for workbooks"):
        read(tmp_path / "far.xls")


def test_other_office_files(write, tmp_path):
    whole = xls(tmp_path / "whole.xls").read_bytes()

    def holding(stream):
        at = whole.index("Workbook".encode("utf-16-le"))
        name = f"{stream}\0".encode("utf-16-le")
        return whole[:at] + name.ljust(64, b"\0") + bytes([len(name)]) + whole[at + 65 :]

    write(CLEAN, "data/track.csv")
    write(holding("WordDocument"), "data/notes.doc")
    assert "notes.doc" in read(tmp_path / "data")[1].notes[0]
    # The record after the first becomes the one that holds a password.
    for locked in (holding("EncryptedPackage"), whole[:532] + b"\x2f\0" + whole[534:]):
        with pytest.raises(InputError, match="has a password"):
            read(write(locked, "locked.xlsx"))
    for size in (100, 600, 2000, -300):
        with pytest.raises(InputError, match="damaged"):
            read(write(whole[:size], "cut.xls"))
