import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from lachesis.errors import InputError
from lachesis.places.outlines import locate, outline, split
from tests.places.made_up import LONDON, around, centres, places_of, scatter, seeds


def holds(shape, lon, lat):
    return locate(lon, lat, places_of(Place=shape)) == 0


def assert_usable(shape):
    assert shape.is_valid
    assert shape.geom_type in ("Polygon", "MultiPolygon")
    assert shapely.box(-180, -90, 180, 90).covers(shape)


@settings(max_examples=150)
@given(seeds, centres, st.integers(1, 40), st.booleans())
def test_an_outline_holds_its_own_stays_and_none_of_those_among_them(seed, centre, count, on_grid):
    rng = np.random.default_rng(seed)
    metres = scatter(rng, 120, spread_m=80)
    metres = rng.permutation(np.unique(metres.round(-1) if on_grid else metres, axis=0))
    lon, lat = around(centre, metres)
    shape = outline(lon[:count], lat[:count], lon[count:], lat[count:])
    assert_usable(shape)
    assert holds(shape, lon, lat).tolist() == [row < count for row in range(len(lon))]


@pytest.mark.parametrize("centre", [LONDON, (180, -17), (-180, 70)])
def test_an_outline_has_room_for_later_visits_up_to_halfway_to_a_neighbour(centre):
    shape = outline(*around(centre, [(0, 0)]), *around(centre, [(60, 0)]))
    probes = around(centre, [(-45, 0), (0, 45), (28, 0), (32, 0), (-60, 0)])
    assert holds(shape, *probes).tolist() == [True, True, True, False, False]
    assert shape.area < 1e-5


def test_a_stay_at_the_very_same_position_does_not_punch_a_hole():
    lon, lat = around(LONDON, [(0, 0), (20, 0)])
    assert holds(outline(lon, lat, lon[:1], lat[:1]), lon, lat).all()


@pytest.mark.parametrize("centre", [LONDON, (180, -17)])
def test_a_split_falls_between_two_clumps_and_not_at_a_straggler(centre):
    rng = np.random.default_rng(0)
    metres = [rng.normal((-60, 0), 10, (20, 2)), rng.normal((60, 30), 10, (50, 2)), [(90, 190)]]
    lon, lat = around(centre, np.vstack(metres))
    fuller, lesser = split(lon, lat)
    assert holds(fuller, lon, lat).tolist() == [False] * 20 + [True] * 51
    assert holds(lesser, lon, lat).tolist() == [True] * 20 + [False] * 51


@settings(max_examples=80)
@given(seeds, centres, st.integers(2, 30))
def test_the_halves_share_out_every_stay_and_do_not_overlap(seed, centre, count):
    rng = np.random.default_rng(seed)
    lon, lat = around(centre, rng.permutation(np.unique(scatter(rng, 99, spread_m=60), axis=0)))
    first, second = split(lon[:count], lat[:count], lon[count:], lat[count:])
    for half in (first, second):
        assert_usable(half)
        assert holds(half, lon, lat).any()
    times_held = holds(first, lon, lat).astype(int) + holds(second, lon, lat)
    assert times_held.tolist() == [row < count for row in range(len(lon))]
    assert first.intersection(second).area <= 1e-9 * first.area


def test_one_position_cannot_be_split_and_none_cannot_be_outlined():
    with pytest.raises(InputError, match="nothing to split"):
        split([5, 5], [50, 50])
    with pytest.raises(InputError, match="no visits"):
        outline([], [])


def test_a_place_may_be_drawn_past_the_date_line_or_cross_itself():
    lon, lat = np.array([179.5, -179.5, 178]), np.full(3, 0.5)
    assert holds(shapely.box(179, 0, 181, 1), lon, lat).tolist() == [True, True, False]
    bow_tie = shapely.Polygon([(177.5, 0), (180, 1), (180, 0), (177.5, 1)])
    assert holds(bow_tie, lon, lat).tolist() == [True, False, True]
