import gzip
import json
import shutil
from datetime import date

import pandas as pd
import polars as pl
import pyarrow as pa
import pyogrio
import pyproj
import pytest
import shapely

from lachesis.analyses.inputs import entered
from lachesis.errors import InputError
from lachesis.io import Source
from lachesis.io.layers.forms import LayerChoice
from lachesis.io.layers.pois import describe_layers, read_pois
from lachesis.io.layers.shapes import check_geometry
from tests.shared_data import real_file

WATER = {"NAME": ["Pan é", "Weir"], "TYPE": ["pan", "dam"], "CURRENT": ["Open", "Closed"]}
DEGREES = [(31.5, -25.0), (31.6, -25.1)]
UTM = list(pyproj.Transformer.from_crs(4326, 32736, always_xy=True).itransform(DEGREES))
BOW_TIE = shapely.Polygon([(0, 0), (1, 1), (1, 0), (0, 1)])


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def layer(path, **options):
    options["driver"] = "LIBKML" if path.suffix == ".kml" else None
    table = pa.table(WATER | {"geometry": shapely.to_wkb(shapely.points(UTM))})
    pyogrio.write_arrow(
        table, path, geometry_name="geometry", geometry_type="Point", crs="EPSG:32736", **options
    )
    return path


def geojson(path, *shapes, **top):
    features = [
        {
            "type": "Feature",
            "properties": {"name": f"n{at}"},
            "geometry": shape and shape.__geo_interface__,
        }
        for at, shape in enumerate(shapes, 1)
    ]
    return saved(path, json.dumps({"type": "FeatureCollection", "features": features, **top}))


def assert_is_the_water(pois):
    assert pois["name", "category"].rows() == [("Pan é", "pan"), ("Weir", "dam")]
    found = shapely.get_coordinates(shapely.from_wkb(pois["geometry"].to_numpy()))
    assert found.ravel() == pytest.approx([31.5, -25.0, 31.6, -25.1], abs=1e-6)


@pytest.mark.parametrize("name", ["w.gpkg", "w.shp", "w.shp.zip", "w.geojson", "w.kml"])
def test_every_format_gives_the_same_pois(tmp_path, name):
    assert_is_the_water(read_pois(layer(tmp_path / name))[0])


@pytest.mark.parametrize(
    "content",
    [
        "name,type,lon,lat\nPan é,pan,31.5,-25\nWeir,dam,31.6,-25.1\nTotal,,63.1,-50.1\n",
        "Water\n\nLatitude;Longitude;Category;Name\r\n"
        "-25,0;31,5;pan;Pan é\r\n;;;\r\n-25,1;31,6;dam;Weir",
        'WKT,title,kind\n"POINT (31.5 -25)",Pan é,pan\nPOINT Z (31.6 -25.1 9),Weir,dam\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert_is_the_water(read_pois(saved(tmp_path / "w.csv", content))[0])


def test_a_notebooks_table():
    lon, lat = zip(*DEGREES, strict=True)
    assert_is_the_water(entered({"pois": pd.DataFrame(WATER | {"lon": lon, "lat": lat})})["pois"])


def test_metres_with_no_crs_ask_for_one(tmp_path):
    layer(tmp_path / "w.shp")
    (tmp_path / "w.prj").unlink()
    assert describe_layers(tmp_path).layers[0].needs_crs
    with pytest.raises(InputError, match=r"^crs: .* are not degrees"):
        read_pois(tmp_path)
    assert_is_the_water(read_pois(tmp_path, LayerChoice(crs="32736"))[0])


def test_the_crs_of_the_tracks_leaves_degrees_alone(tmp_path):
    path = saved(tmp_path / "w.csv", "name,type,x,y\nPan é,pan,31.5,-25\nWeir,dam,31.6,-25.1\n")
    assert_is_the_water(entered({"pois": path}, {"crs": "EPSG:32736"})["pois"])


def test_a_description_serves_a_form(tmp_path):
    path = layer(layer(tmp_path / "upload.gpkg", layer="wet"), layer="dry")
    described = describe_layers(Source(path, "water.gpkg"))
    wet, dry = described.layers
    assert (described.file, wet.name, dry.name, wet.crs) == (
        "water.gpkg",
        "wet",
        "dry",
        "EPSG:32736",
    )
    assert (wet.suggested_category, wet.suggested_name, wet.geometry_types) == (
        "TYPE",
        "NAME",
        {"Point": 2},
    )
    assert wet.attributes[2].commonest == {"Closed": 1, "Open": 1}


def test_choices(tmp_path):
    path = layer(layer(tmp_path / "w.gpkg", layer="wet"), layer="dry")
    choice = LayerChoice(layer="dry", fixed_category="water", filters={"current": ["open"]})
    pois, report = read_pois(path, choice)
    assert pois["name", "category"].rows() == [("Pan é", "water")]
    assert (report.features, report.kept, report.filtered_out) == (2, 1, 1)
    by_path = entered({"pois": f"{path}?category=NAME&CURRENT=Closed"})["pois"]
    assert list(by_path["category"]) == ["Weir", "Weir"]
    for query, message in (
        ("layer=x", "wet, dry"),
        ("category=x", "TYPE"),
        ("TYPE=x", "None of the 4"),
    ):
        with pytest.raises(InputError, match=message):
            entered({"pois": f"{path}?{query}"})


def test_seasons_hours_and_dates_come_along(tmp_path):
    content = (
        "x,y,season,opening_hours,valid from\n1,2,nov-april,24/7,31/01/2020\n1,2,wet,,1955-02-01\n"
    )
    pois, report = read_pois(saved(tmp_path / "pans.csv", content))
    assert pois["category", "season", "hours", "valid_from"].rows() == [
        ("pans", "Nov-Apr", "24/7", date(2020, 1, 31)),
        ("pans", None, None, date(1955, 2, 1)),
    ]
    assert [note.feature for note in report.repaired] == ["line 3"]


def test_faulty_features_are_repaired_or_named(tmp_path, caplog):
    flat = shapely.Polygon([(0, 0), (1, 1), (2, 2)])
    path = geojson(tmp_path / "a.geojson", BOW_TIE, flat, None, shapely.Point(5, 95))
    pois, report = read_pois(path)
    assert shapely.from_wkb(pois["geometry"].item()).area == 0.5
    assert [note.feature for note in report.repaired] == ["feature 1 (n1)"]
    assert [note.feature for note in report.skipped] == [f"feature {n} (n{n})" for n in (2, 3, 4)]
    entered({"pois": path})
    assert "3 left out: feature 2 (n2) is an area that encloses nothing" in caplog.text


@pytest.mark.parametrize("east", [-179, 181])
def test_a_shape_across_the_date_line_is_cut_there(east):
    cut = check_geometry(shapely.Polygon([(179, 0), (east, 0), (east, 1), (179, 1)]))
    assert cut.equals(shapely.box(179, 0, 180, 1) | shapely.box(-180, 0, -179, 1))
    assert check_geometry(cut).equals(cut)
    assert check_geometry(shapely.LineString([(179, 0), (east, 0)])).length == 2
    assert check_geometry(shapely.Point(east, 0)) == shapely.Point(-179, 0)


def test_openstreetmap_with_a_broken_way(tmp_path):
    content = """<?xml version="1.0"?><osm version="0.6">
      <node id="7" lat="45" lon="19"><tag k="amenity" v="cafe"/><tag k="name" v="Kafa"/>
        <tag k="opening_hours" v="Mo-Fr 08:00-18:00"/></node>
      <node id="2" lat="45.1" lon="19"/>
      <way id="1"><nd ref="7"/><nd ref="2"/><nd ref="99"/><tag k="waterway" v="river"/></way>
      <way id="2"><nd ref="98"/><nd ref="99"/><tag k="highway" v="path"/></way></osm>"""
    pois, _ = read_pois(saved(tmp_path / "a.osm.gz", gzip.compress(content.encode())))
    assert pois["name", "category", "hours"].rows() == [
        ("Kafa", "cafe", "Mo-Fr 08:00-18:00"),
        (None, "river", None),
    ]


def test_a_file_cannot_point_at_another(tmp_path):
    other = layer(tmp_path / "other.gpkg")
    pointer = f"""<OGRVRTDataSource><!-- <kml > --><OGRVRTLayer name="other">
        <SrcDataSource>{other}</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"""
    with pytest.raises(InputError):
        read_pois(saved(tmp_path / "a.kml", pointer))


@pytest.mark.parametrize("name", ["w.gpkg", "w.shp.zip", "w.geojson", "w.kml"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    path = layer(tmp_path / name)
    with pytest.raises(InputError, match="cut short"):
        read_pois(saved(path, path.read_bytes()[: path.stat().st_size // 2]))


def test_an_uploaded_part_of_a_shapefile_is_refused(tmp_path):
    with pytest.raises(InputError, match="only part"):
        read_pois(Source(layer(tmp_path / "w.shp"), "w.shp"))


def test_real_layers_need_no_choice(tmp_path):
    water = real_file("poi/kruger_waterpoints.shp.zip")
    counts = {path.name: len(read_pois(path)[0]) for path in water.parent.iterdir()}
    assert all(counts.values())
    assert (counts[water.name], counts["kruger_rivers.shp.zip"]) == (514, 939)
    copy = shutil.copy(water, tmp_path / "upload")
    assert len(read_pois(Source(copy, "water.zip"))[0]) == 514


def test_parquet_with_coordinates_or_with_shapes_in_its_own_crs(tmp_path):
    path = tmp_path / "water.parquet"
    pl.DataFrame({"name": "Dam", "lon": 31.5, "lat": -24.5}).write_parquet(path)
    assert read_pois(path)[0].select("name", "geometry").rows() == [
        ("Dam", shapely.Point(31.5, -24.5).wkb)
    ]
    area = shapely.box(500_000, 0, 500_100, 100)
    geo = {"primary_column": "geometry", "columns": {"geometry": {"crs": "EPSG:32636"}}}
    pl.DataFrame({"geometry": [area.wkb]}).write_parquet(path, metadata={"geo": json.dumps(geo)})
    read = shapely.from_wkb(read_pois(path)[0]["geometry"].item())
    assert read.bounds == pytest.approx((33, 0, 33.0009, 0.0009), abs=1e-5)
