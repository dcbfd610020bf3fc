import csv
import re
import zipfile

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lachesis.analyses.declaration import Kind
from lachesis.errors import InputError
from tests.io.export.samples import AWKWARD, FIXES, TRIPS, export


def csv_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_csv_spells_times_and_lines(tmp_path):
    header, first, second = csv_rows(export(tmp_path, TRIPS, Kind.TRIPS, "csv"))
    assert header == TRIPS.columns
    assert first[1:3] == ["2024-03-31T12:00:00Z", "2024-03-31T12:01:00.250Z"]
    assert (second[0], second[-1]) == (AWKWARD, "LINESTRING (179 0, 181 2)")


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_csv_defuses_formulas_but_not_numbers(tmp_path, dtype):
    text = ["=1+1", "+A1", "-2+3", "@x", "\t=1", " =1", "'=1", "-5.5", "a=b", "'tis"]
    table = pl.DataFrame({"=name": pl.Series(text, dtype=dtype), "lon": -1.5})
    expected = [["'" + value, "-1.5"] for value in text[:7]] + [
        [value, "-1.5"] for value in text[7:]
    ]
    assert csv_rows(export(tmp_path, table, Kind.TABLE, "csv")) == [["'=name", "lon"], *expected]


@given(st.lists(st.text("=+-@'\",\t\r\n aA(", min_size=1), min_size=1, max_size=5))
def test_no_csv_cell_starts_a_formula_and_no_text_is_lost(tmp_path_factory, texts):
    path = export(tmp_path_factory.getbasetemp(), pl.DataFrame({"a": texts}), Kind.TABLE, "csv")
    for (cell,), text in zip(csv_rows(path)[1:], texts, strict=True):
        assert cell in (text, "'" + text)
        assert not cell.lstrip().startswith(tuple("=+-@"))


def test_xlsx_text_stays_text(tmp_path):
    fixes = FIXES.rename({"note": "=note"})
    path = export(tmp_path, fixes, Kind.FIXES, "xlsx")
    assert not re.search(rb"<f\b", zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml"))
    sheet = pl.read_excel(path)
    assert sheet.drop("time").rows() == fixes.drop("time").rows()
    assert (sheet.columns, sheet["time"][0]) == (fixes.columns, "2024-03-31T12:00:00Z")


def test_xlsx_runs_on_to_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr("lachesis.io.export.xlsx.SHEET_ROWS", 2)
    sheets = pl.read_excel(export(tmp_path, FIXES, Kind.FIXES, "xlsx"), sheet_id=0)
    assert list(sheets) == ["out", "out 2", "out 3"]
    assert [lat for sheet in sheets.values() for lat in sheet["lat"]] == FIXES["lat"].to_list()


def test_xlsx_refuses_to_cut_a_value_short(tmp_path):
    with pytest.raises(InputError, match="note is longer"):
        export(tmp_path, pl.DataFrame({"note": ["x" * 40_000]}), Kind.TABLE, "xlsx")


def test_movebank_hides_flagged_fixes_and_keeps_why(tmp_path):
    fixes = FIXES.with_columns(visible=pl.lit("true"))
    events = pl.read_csv(export(tmp_path, fixes, Kind.FIXES, "movebank"), infer_schema=False)
    assert events.row(1, named=True) == {
        "visible": "false",
        "timestamp": "2024-03-31 12:01:00.250",
        "location-long": "-179.5",
        "location-lat": "-17.25",
        "height-raw": None,
        "ground-speed": "1.5",
        "gps:satellite-count": None,
        "tag-local-identifier": "007",
        "individual-local-identifier": "'=1+1",
        "sensor-type": "gps",
        "flag": "spike",
        "note": None,
    }
    assert events["visible"].to_list() == ["true", "false", "true", "true", "false"]
