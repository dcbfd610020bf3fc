import numpy as np
import polars as pl
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import lachesis
from lachesis.geodesy import distance_m
from lachesis.tables.privacy import Zones, sensitive_places
from tests.samples import HOME, WORK, commute


def points(*positions):
    return pl.DataFrame(list(positions), {"lon": float, "lat": float}, orient="row")


@given(st.floats(-180, 180), st.floats(-85, 85), st.sampled_from([100, 500, 5_000]))
def test_nothing_is_left_near_a_place_and_the_rest_is_untouched(lon, lat, radius_m):
    east, north = np.random.default_rng(0).normal(0, radius_m / 111_000, (2, 300))
    cloud = points(
        *zip((lon + east / np.cos(np.radians(lat)) + 180) % 360 - 180, lat + north, strict=True)
    )
    away = pl.Series([distance_m(lon, lat, *each) for each in cloud.rows()]) / radius_m
    left = Zones(points((lon, lat)), radius_m).hide(cloud.with_columns(away=away), "omit")
    assert left["away"].min() > 0.25
    assert (left["away"] > 1.75).sum() == (away > 1.75).sum()


def test_the_hole_does_not_point_at_the_place():
    one, neighbour = (Zones(points((11.0 + shift, 46.0 + shift))) for shift in (0, 2e-4))
    assert one.centres.tolist() == neighbour.centres.tolist()


def test_a_blurred_fix_keeps_nothing_that_would_place_it():
    fixes = commute(days=1).with_columns(easting=pl.col("lon") * 7, speed_mps=1.0)
    zones = Zones(points(HOME))
    blurred = zones.hide(fixes, "blur")
    assert blurred["time"].equals(fixes["time"])
    assert blurred.row(0)[2:] == (*zones.centres[0], None, None)
    assert blurred.row(200) == fixes.row(200)


@pytest.mark.parametrize("how", ["blur", "omit"])
def test_lines_and_second_positions_are_hidden_too(how):
    zones = Zones(points(HOME))
    lines = [[HOME, (11.03, 46.01), WORK], [HOME, (11.0001, 46.0)], None]
    table = pl.DataFrame({"geometry": [each and shapely.LineString(each).wkb for each in lines]})
    hidden = shapely.from_wkb(zones.hide(table, how)["geometry"].to_numpy())
    centre = [tuple(zones.centres[0])] * (how == "blur")
    assert list(hidden[0].coords) == [*centre, (11.03, 46.01), WORK]
    assert (len(hidden), hidden[-1]) == (2 + len(centre), None)

    alert = points(WORK).with_columns(expected_lon=HOME[0], expected_lat=HOME[1])
    assert zones.hide(alert, how).rows() == [(*WORK, *each) for each in centre]


def test_where_most_time_goes_and_telling_names_are_sensitive():
    result = lachesis.analyze("destinations", commute())
    names = [("Old den", "cave"), (None, "raptor_nest"), ("Dentist", "garden")]
    pois = pl.DataFrame(
        [(*named, shapely.Point(turn, 0).wkb) for turn, named in enumerate(names)],
        ["name", "category", "geometry"],
        orient="row",
    )
    home, *others = sensitive_places(result["destinations"], result["visitors"], pois).rows()
    assert (home, others) == (pytest.approx(HOME, abs=1e-3), [(0, 0), (1, 0)])


def test_exports_with_other_radii_tell_nothing_more():
    cell = Zones(points(HOME)).centres[0]
    corners = [points((cell[0] + east * 2e-3, cell[1] + east * 2e-3)) for east in (-1, 1)]
    for radius_m in [*range(500, 520), 1_000, 3_333, 50_000]:
        one, other = (Zones(corner, radius_m).centres for corner in corners)
        assert one.tolist() == other.tolist()


def test_an_area_is_hidden_whole_and_text_columns_do_no_harm():
    result = lachesis.analyze("destinations", commute())
    pois = pl.DataFrame(
        {"name": "Den", "category": "x", "geometry": [shapely.box(0, 0, 0.1, 0.1).wkb]}
    )
    zones = Zones(sensitive_places(result["destinations"], result["visitors"], pois))
    inside = points(*np.random.default_rng(0).uniform(0, 0.1, (500, 2)).tolist())
    assert zones.hide(
        inside.with_columns(raw_lon=pl.lit("1°E"), raw_lat=pl.lit("?")), "omit"
    ).is_empty()
