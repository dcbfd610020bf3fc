from datetime import date

import numpy as np
import polars as pl
import pytest
import shapely

from lachesis.activities.nearby import within_reach
from lachesis.activities.opening import check_hours, check_season, season_as_hours
from lachesis.activities.scoring import score_stops
from lachesis.activities.starters import activities_of
from lachesis.errors import InputError
from tests.activities.scenes import KRUGER, NO_CATEGORIES, SPHERE, at, hour, poi, pois


def score(layer, reach_m=200.0, where=KRUGER, hours=(10, 11)):
    stop = {"start": hour(hours[0]), "end": hour(hours[1]), "lon": where[0], "lat": where[1]}
    return score_stops(pl.DataFrame([stop | {"reach_m": reach_m}]), layer, NO_CATEGORIES)


def shares(*args, **settings):
    return dict(score(*args, **settings).scores["activity", "share"].rows())


THE_SLIDES = pois(
    *(poi("one", at(m)) for m in (60, 70, 110)),
    *(poi("two", at(-m)) for m in (50, 75)),
    poi("three", at(0, 75)),
)


def test_the_slides_example_by_its_formula():
    found = shares(THE_SLIDES)
    assert found == pytest.approx({"one": 0.460, "two": 0.442, "three": 0.098}, abs=5e-4)
    assert list(found) == ["one", "two", "three"]


def test_the_slides_example_as_printed_needs_a_reach_of_100_m():
    found = shares(THE_SLIDES, reach_m=100.0)
    assert found == pytest.approx({"one": 0.36, "two": 0.52, "three": 0.12}, abs=5e-3)
    assert list(found) == ["two", "one", "three"]


def test_an_activitys_pois_share_its_score_equally():
    expected = [0.460 / 3] * 3 + [0.442 / 2] * 2 + [0.098]
    assert score(THE_SLIDES).evidence.sort("poi")["share"].to_list() == pytest.approx(
        expected, abs=5e-4
    )


def test_the_floor_keeps_a_poi_underfoot_from_taking_all():
    assert shares(pois(poi("a", at(0)), poi("b", at(40)))) == pytest.approx({"a": 0.8, "b": 0.2})


def test_a_hole_in_an_area_is_outside_it():
    outer, hole = (shapely.box(*at(-m, -m), *at(m, m)) for m in (5000, 80))
    found = score(pois(poi("solid", outer), poi("ring", outer - hole))).scores
    assert found["nearest_m"].to_list() == pytest.approx([0, 80], abs=0.05)


@pytest.mark.parametrize("origin", [KRUGER, (180, 10), (-179.999, 70), (15, 89.99), (0, 0)])
def test_distances_agree_with_brute_force(origin):
    random = np.random.default_rng(1)

    def somewhere(count):
        return np.array([at(*random.uniform(-600, 600, 2), origin) for _ in range(count)])

    shapes = [shapely.Point(*somewhere(1)) for _ in range(20)]
    shapes += [shapely.MultiPoint(somewhere(3)) for _ in range(5)]
    shapes += [shapely.LineString(np.unwrap(somewhere(3), period=360, axis=0)) for _ in range(10)]
    shapes.append(shapely.GeometryCollection(shapes[-2:] + shapes[20:22]))
    lon, lat = somewhere(15).T
    expected = np.empty((len(lon), len(shapes)))
    for column, shape in enumerate(shapes):
        dense = shapely.get_coordinates(shapely.segmentize(shape, shape.length / 5000 or 1))
        for row in range(len(lon)):
            there = np.broadcast_to([lon[row], lat[row]], dense.shape)
            expected[row, column] = SPHERE.inv(*there.T, *dense.T)[2].min()
    geometry = pl.Series([shape.wkb for shape in shapes])
    pairs = within_reach(lon.copy(), lat.copy(), np.full(len(lon), 300.0), geometry)
    stop, column, distance_m, *nearest = (each.to_numpy() for each in pairs)
    assert set(zip(stop, column, strict=True)) == set(
        zip(*np.nonzero(expected <= 300), strict=True)
    )
    assert distance_m == pytest.approx(expected[stop, column], abs=0.3)
    assert SPHERE.inv(lon[stop], lat[stop], *nearest)[2] == pytest.approx(distance_m, abs=0.01)


# The stop is on Monday 3 June, from noon until one on the local clock, in the southern winter.
@pytest.mark.parametrize(
    ("limits", "counts"),
    [
        ({"hours": "12:30-18:00"}, True),
        ({"hours": "09:00-12:00"}, False),
        ({"hours": "Tu-Su 08:00-18:00"}, False),
        ({"hours": "sunrise-sunset"}, True),
        ({"hours": "sunset-sunrise"}, False),
        ({"season": "winter"}, True),
        ({"season": "summer"}, False),
        ({"season": "Nov-Apr"}, False),
        ({"season": "Nov-Jun"}, True),
        ({"season": "Dec 15-Jun 02"}, False),
        ({"season": "Jun 03-Jun 04, summer"}, True),
        ({"season": "Jun", "hours": "20:00-22:00"}, False),
        ({"valid_from": date(2024, 6, 3), "valid_until": date(2024, 6, 3)}, True),
        ({"valid_from": date(2024, 6, 4)}, False),
        ({"valid_until": date(2024, 6, 2)}, False),
    ],
)
def test_a_poi_counts_only_while_it_is_available(limits, counts):
    scored = score(pois(poi("a", at(30), **limits)))
    assert (len(scored.scores), len(scored.shut_out)) == (counts, not counts)


def test_sunrise_is_on_the_local_clock():
    by_day = pois(poi("a", at(30), hours="sunrise-sunset"))  # It rises at 04:32 UTC.
    assert not shares(by_day, hours=(4, 4.3))
    assert shares(by_day, hours=(4.7, 5))


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        (" ", None),
        ("november – APRIL", "Nov-Apr"),
        ("15 Jun to Aug; Fall", "Jun 15-Aug 31, autumn"),
        ("dec 1-feb", "Dec 01-Feb 29"),
    ],
)
def test_seasons_get_one_spelling(typed, usual):
    assert check_season(typed) == check_season(usual) == usual
    assert check_hours(season_as_hours(usual, southern=True))


@pytest.mark.parametrize("typed", ["wet", "Feb 30", "Jan-Feb-Mar", "11-4"])
def test_what_is_no_season_is_refused(typed):
    with pytest.raises(InputError, match="not a season"):
        check_season(typed)


def test_what_is_no_hours_is_refused():
    with pytest.raises(InputError, match="08:00-18:00"):
        check_hours("most mornings")


def test_a_category_is_looked_up_in_its_row_then_the_starters_then_is_itself():
    own = pl.DataFrame({"category": ["River"], "activity": ["Fishing"]})
    names = pl.Series(["river", "Fast_Food", "Dam, earthen", "Termite Mound"])
    assert list(activities_of(names, own)) == ["fishing", "eating", "drinking", "termite mound"]


def test_corines_classes_are_known_in_their_other_spellings():
    mixed = (
        "Land principally occupied by agriculture{} with significant areas of natural vegetation"
    )
    names = [*map(mixed.format, ("", ",")), "Natural grassland", "Transitional woodland/shrub"]
    found = activities_of(pl.Series(names), NO_CATEGORIES)
    assert list(found) == ["feeding", "feeding", "feeding", "resting"]
