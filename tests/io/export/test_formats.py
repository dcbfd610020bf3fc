"""Every format, read back by GDAL or another independent reader."""

import json
import subprocess
import sys
from datetime import datetime

import polars as pl
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from lxml import etree
from polars.testing import assert_frame_equal

from lachesis.analyses.declaration import Kind
from lachesis.errors import InputError
from lachesis.io.export import formats_for, write
from tests.io.export.samples import AWKWARD, FIXES, LINES, STAYS, TABLES, TIMES, TRIPS, export

PAIRS = [(kind, format) for kind in Kind if kind is not Kind.MODEL for format in formats_for(kind)]


def read_gdal(path, layer=None):
    meta, table = pyogrio.read_arrow(path, layer=layer, datetime_as_string=True)
    geometry = meta["geometry_name"] or "wkb_geometry"
    return pl.DataFrame(table.drop([geometry])), shapely.from_wkb(table[geometry].to_pylist())


def read_mapped(path, kind, format):
    if format == "parquet":
        table = pl.read_parquet(path)
        return table, shapely.from_wkb(table["geometry"].to_list())
    if format != "gpx":
        return read_gdal(path)
    layers = {Kind.FIXES: "track_points", Kind.TRIPS: "tracks", Kind.LINES: "tracks"}
    table, shapes = read_gdal(path, layers.get(kind, "waypoints"))
    return table.rename(lambda name: name.removeprefix("lachesis_")), shapes


def instants(column):
    return [datetime.fromisoformat(time) if isinstance(time, str) else time for time in column]


@pytest.mark.parametrize("format", ["geojson", "gpkg", "parquet", "gpx", "kml"])
class TestMappedFormats:
    @pytest.mark.parametrize("kind", [Kind.FIXES, Kind.STAYS, Kind.DESTINATIONS, Kind.POINTS])
    def test_positions_are_exact(self, tmp_path, format, kind):
        _, points = read_mapped(export(tmp_path, TABLES[kind], kind, format), kind, format)
        assert [(point.x, point.y) for point in points] == TABLES[kind].select("lon", "lat").rows()

    def test_fixes_keep_their_columns(self, tmp_path, format):
        path = export(tmp_path, FIXES, Kind.FIXES, format)
        table, _ = read_mapped(path, Kind.FIXES, format)
        if format == "gpx":
            names = read_gdal(path, "tracks")[0]["name"]
            assert names.gather(table["track_fid"]).to_list() == FIXES["subject"].to_list()
            # GDAL drops line breaks from GPX.
            note = pl.col("note").replace("twolines", "two\nlines")
            table = table.with_columns(note, altitude_m="ele", satellites="sat")
        assert instants(table["time"]) == TIMES
        for name in ("subject", "altitude_m", "speed_mps", "satellites", "flag", "note"):
            assert table[name].to_list() == FIXES[name].to_list()

    def test_stays_keep_their_columns(self, tmp_path, format):
        table, _ = read_mapped(export(tmp_path, STAYS, Kind.STAYS, format), Kind.STAYS, format)
        assert table.select("subject", "fixes").rows() == [("a", 3), (AWKWARD, 40)]
        assert instants(table["start"]) == TIMES[:2]

    @pytest.mark.parametrize("kind", [Kind.TRIPS, Kind.LINES])
    def test_lines_cross_the_date_line_as_the_format_expects(self, tmp_path, format, kind):
        _, (plain, crossing) = read_mapped(
            export(tmp_path, TABLES[kind], kind, format), kind, format
        )
        assert plain.equals(LINES[0])
        wrapped = shapely.LineString([(179, 0), (-179, 2)])
        cut = shapely.MultiLineString([[(179, 0), (180, 1)], [(-180, 1), (-179, 2)]])
        assert crossing.equals(
            {"geojson": cut, "gpx": wrapped, "kml": wrapped}.get(format, LINES[1])
        )

    @pytest.mark.parametrize("kind", [Kind.STAYS, Kind.TRIPS])
    def test_a_row_with_no_geometry(self, tmp_path, format, kind):
        blank = "lon" if kind is Kind.STAYS else "geometry"
        table = TABLES[kind].with_columns(pl.when("open").then(blank))
        _, shapes = read_mapped(export(tmp_path, table, kind, format), kind, format)
        assert [bool(shape) for shape in shapes] in ([True, False], [True])
        assert len(shapes) == 2 or (format, kind) == ("gpx", Kind.STAYS)


@pytest.mark.parametrize(("kind", "format"), PAIRS)
def test_a_table_with_no_rows_gives_a_valid_file(tmp_path, kind, format):
    path = export(tmp_path, TABLES[kind].clear(), kind, format)
    if format in ("gpx", "kml"):
        assert not etree.parse(path).xpath("//*[local-name()='Placemark' or @lat]")
    elif format in ("geojson", "mfjson"):
        assert json.loads(path.read_text())["features"] == []
    elif format == "gpkg":
        assert pyogrio.read_info(path)["features"] == 0
    else:
        read = {"parquet": pl.read_parquet, "xlsx": pl.read_excel}.get(format, pl.read_csv)
        assert read(path, **({"raise_if_empty": False} if format == "xlsx" else {})).is_empty()


@pytest.mark.parametrize("format", formats_for(Kind.FIXES))
def test_odd_columns_are_all_written(tmp_path, format):
    names = ["fid", "geom", "geometry", "Time", "datetimes", "timestamp", "^a.*$", "*", "1 <b>", ""]
    odd = [pl.Series(name, [f"value{number}\x01"] * 5) for number, name in enumerate(names)]
    table = FIXES.hstack(odd).with_columns(
        nested=pl.lit([1, 2]),
        wait=pl.duration(seconds=90),
        nothing=None,
        day=pl.col("time").dt.date(),
        ratio=float("nan"),
        local=pl.col("time").dt.convert_time_zone("Asia/Tokyo"),
    )
    path = export(tmp_path, table, Kind.FIXES, format)
    readers = {
        "xlsx": lambda: pl.read_excel(path).rows(),
        "parquet": lambda: pq.read_table(path).to_pylist(),
        "gpkg": lambda: pyogrio.read_arrow(path)[1].to_pylist(),
        "gpx": lambda: list(etree.parse(path).getroot().itertext()),
        "kml": lambda: list(etree.parse(path).getroot().itertext()),
        "geojson": lambda: json.loads(path.read_text(), parse_constant=pytest.fail),
        "mfjson": lambda: json.loads(path.read_text(), parse_constant=pytest.fail),
    }
    content = str(readers.get(format, path.read_text)())
    assert [content.count(f"value{number}") for number in range(len(names))] == [5] * len(names)
    assert content.count("[1,2]") == 5


@pytest.mark.parametrize("format", formats_for(Kind.FIXES))
def test_a_failure_midway_is_passed_on_and_leaves_no_file(tmp_path, format):
    def batches():
        yield FIXES
        raise TimeoutError

    with pytest.raises(TimeoutError):
        write(batches(), Kind.FIXES, format, tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_format_that_does_not_fit_is_refused(tmp_path):
    with pytest.raises(InputError, match="Choose from csv, xlsx, parquet"):
        write([TABLES[Kind.TABLE]], Kind.TABLE, "gpx", tmp_path / "out.gpx")


def test_geoparquet_states_its_version_and_keeps_types(tmp_path):
    path = export(tmp_path, TRIPS, Kind.TRIPS, "parquet")
    geo = json.loads(pq.read_metadata(path).metadata[b"geo"])
    assert (geo["version"], geo["primary_column"]) == ("1.1.0", "geometry")
    assert_frame_equal(pl.read_parquet(path), TRIPS)


def test_mf_json_has_one_moving_point_for_each_subject(tmp_path, monkeypatch):
    monkeypatch.setattr("lachesis.io.export.mfjson.SPOOL_BYTES", 10)
    first, second = json.loads(export(tmp_path, FIXES, Kind.FIXES, "mfjson").read_text())[
        "features"
    ]
    assert [each["properties"]["subject"] for each in (first, second)] == ["=1+1", AWKWARD]
    times = ["2024-03-31T12:00:00Z", "2024-03-31T12:01:00.250Z", "2024-03-31T12:02:00Z"]
    assert first["temporalGeometry"] == {
        "type": "MovingPoint",
        "interpolation": "Linear",
        "datetimes": times,
        "coordinates": [[179.99999, -17], [-179.5, -17.25], [1e-7, 51.5]],
    }
    (columns,) = first["temporalProperties"]
    assert (columns["datetimes"], columns["flag"]["values"]) == (times, [None, "spike", None])


def test_gpx_coordinates_follow_the_schema(tmp_path):
    fixes = FIXES[:1].with_columns(lon=180.0, lat=1e-7)
    assert 'lat="0.0000001" lon="-180.0"' in export(tmp_path, fixes, Kind.FIXES, "gpx").read_text()


def test_csv_loads_nothing_heavy(tmp_path):
    script = (
        "import sys, pathlib, polars; from lachesis.io.export import write;"
        "from lachesis.analyses.declaration import Kind;"
        "write([polars.DataFrame({'a': ['x']})], Kind.TABLE, 'csv', pathlib.Path(sys.argv[1]));"
        "print(*{'pyogrio', 'shapely', 'xlsxwriter', 'pandas'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.csv"]).strip()
