import polars as pl
import pytest
import shapely

from lachesis.errors import InputError
from lachesis.io.layers.roads import speed_limits
from tests.shared_data import real_file

LINE = "LINESTRING (10 50, 10.01 50)"


def kmh(roads):
    return [limit and round(limit * 3.6) for limit in roads["limit_mps"]]


def layer(**columns):
    return pl.DataFrame(columns).with_columns(wkt=pl.lit(LINE))


def test_limits_are_read_as_openstreetmap_writes_them():
    written = ["50", "30 mph", "70 km/h", "50;80", "none", "DE:urban", "0", "-1", "999", None]
    assert kmh(speed_limits(layer(maxspeed=written), {})) == [50, 48, 70, 80, *[None] * 6]


@pytest.mark.parametrize(
    ("column", "answers", "expected"),
    [
        ("Speed limit (mph)", {}, 80),
        ("limit_kmh", {"limit_unit": "mph"}, 50),
        ("SPEED_LMT", {"limit_unit": "mph"}, 80),
        ("maxspeed", {"limit_unit": "mph"}, 80),
        ("tempo", {"limit_column": "Tempo", "limit_unit": "km/h"}, 50),
    ],
)
def test_the_unit_comes_from_the_column_or_else_the_answer(column, answers, expected):
    assert kmh(speed_limits(layer(**{column: [50]}), answers)) == [expected]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (layer(SPEED_LMT=[50]), "miles an hour"),
        (layer(tempo=[50]), "Which attribute.*tempo"),
        (layer(maxspeed=["none"]), "No road"),
        (pl.DataFrame({"lon": [10], "lat": [50], "maxspeed": [50]}), "lines"),
    ],
)
def test_what_is_open_or_missing_is_named(table, cause):
    with pytest.raises(InputError, match=cause):
        speed_limits(table, {})


def test_a_path_can_carry_the_answers(tmp_path):
    line = "LINESTRING (500000 5540000, 500100 5540000)"
    pl.DataFrame({"v": [30], "wkt": [line]}).write_csv(path := tmp_path / "roads.csv")
    roads = speed_limits(f"{path}?limit_column=v&limit_unit=mph&crs=EPSG:32632", {})
    assert kmh(roads) == [48]
    assert shapely.from_wkb(roads["geometry"][0]).coords[0] == pytest.approx((9, 50.01), abs=0.01)


def test_an_openstreetmap_file_gives_its_roads_and_not_its_paths(tmp_path):
    tags = [
        {"highway": "primary", "maxspeed": "60"},
        {"highway": "service"},
        {"highway": "footway"},
    ]
    ways = "".join(
        f'<way id="{number}"><nd ref="1"/><nd ref="2"/>'
        + "".join(f'<tag k="{key}" v="{value}"/>' for key, value in each.items())
        + "</way>"
        for number, each in enumerate(tags, 1)
    )
    nodes = '<node id="1" lon="10" lat="50"/><node id="2" lon="10.01" lat="50"/>'
    (path := tmp_path / "map.osm").write_text(f'<osm version="0.6">{nodes}{ways}</osm>')
    assert kmh(speed_limits(path, {})) == [60, None]


def test_a_real_layer_in_miles_an_hour():
    (path, *_) = sorted(real_file("poi").glob("utah_roads*"))
    limits = speed_limits(path, {"limit_unit": "mph"})["limit_mps"] / 0.44704
    assert 10 <= limits.median() <= 80
