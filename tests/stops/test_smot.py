import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import lachesis
from lachesis.stops.smot import find_smot_stops
from lachesis.stops.table import STAYS
from tests.stops.reference import ORIGINS, SPHERE, brute_medoid, laid_out, shape, spans

HOUR, DAY = 3600, 86_400
SLIDES = {
    "min_turn_deg": 90,
    "max_step_m": 500,
    "max_straight_fixes": 1,
    "min_duration_s": 2 * HOUR,
    "max_gap_s": DAY,
}


def hourly(lengths_m, turns_deg, origin=ORIGINS[0]):
    """A track from its steps, and the turns between them."""
    steps = np.array(lengths_m) * np.exp(1j * np.radians(np.cumsum([0, *turns_deg])))
    return laid_out(np.cumsum([0, *steps]), np.arange(len(steps) + 1) * HOUR, origin)


def slides_track(origin=ORIGINS[0]):
    """P1 to P9: sharp turns at P2, P3, P5 and P6, and 600 m from P5 to P6."""
    lengths_m = [450, 375, 240, 75, 600, 350, 400, 400]
    return hourly(lengths_m, [-130, 140, -40, -110, 120, -30, 20], origin)


@pytest.mark.parametrize("origin", ORIGINS)
def test_the_worked_example_is_a_stop_from_p1_to_p5(origin):
    stays = lachesis.analyze("smot", slides_track(origin), clean=False, **SLIDES)["stays"]
    assert spans(stays) == [(0, 4 * HOUR)]
    assert stays["fixes"].to_list() == [5]


def test_the_defaults_for_hourly_fixes_also_find_it():
    assert spans(find_smot_stops(slides_track()).stays) == [(0, 4 * HOUR)]


def test_db_smot_ignores_the_long_step_to_p6():
    assert spans(find_smot_stops(slides_track(), variant="db", **SLIDES).stays) == [(0, 5 * HOUR)]


def test_with_no_tolerance_the_cluster_closes_at_p3():
    stays = find_smot_stops(slides_track(), **SLIDES | {"max_straight_fixes": 0}).stays
    assert spans(stays) == [(0, 2 * HOUR)]


@pytest.mark.parametrize("variant", ["ddb", "db"])
def test_a_motionless_animal_has_stopped(variant):
    fixes = laid_out([-3000, 0, 0, 0, 0], np.arange(5) * HOUR)
    assert spans(find_smot_stops(fixes, variant=variant).stays) == [(HOUR, 4 * HOUR)]


@pytest.mark.parametrize("variant", ["ddb", "db"])
def test_no_stop_spans_a_four_year_gap(variant):
    seconds = np.arange(8) * HOUR
    seconds[4:] += 4 * 365 * DAY
    stays = find_smot_stops(laid_out([0] * 8, seconds), variant=variant).stays
    assert stays["duration_s"].to_list() == [3 * HOUR] * 2


def by_definition(fixes, variant, **limits):
    """List the candidates, then chain those with few enough fixes and no long step between."""
    lon, lat = fixes.select("lon", "lat").to_numpy().T
    seconds = fixes["time"].dt.epoch("s").to_numpy()
    leaving_deg, back_deg, metres = SPHERE.inv(lon[:-1], lat[:-1], lon[1:], lat[1:])
    turns_deg = abs((leaving_deg[1:] - back_deg[:-1]) % 360 - 180)
    cuts = np.diff(seconds) > limits["max_gap_s"]
    cuts |= (variant == "ddb") & (metres > limits["max_step_m"])
    sharp = [*((turns_deg >= limits["min_turn_deg"]) & (metres[1:] > 0)), False]
    clusters = []
    for fix in range(1, fixes.height):
        if cuts[fix - 1] or not (metres[fix - 1] == 0 or sharp[fix - 1]):
            continue
        last = clusters[-1][1] if clusters else -np.inf
        if fix - last - 1 <= limits["max_straight_fixes"] and not cuts[last:fix].any():
            clusters[-1][1] = fix
        else:
            clusters.append([fix - 1, fix])
    return [(a, b) for a, b in clusters if seconds[b] - seconds[a] >= limits["min_duration_s"]]


@settings(max_examples=200)
@given(
    origin=st.sampled_from(ORIGINS),
    steps=st.lists(
        st.tuples(st.sampled_from([0, 60, 300, 2000]), st.integers(-2, 2), st.integers(-2, 2)),
        min_size=2,
        max_size=60,
    ),
    variant=st.sampled_from(["ddb", "db"]),
    min_turn_deg=st.sampled_from([0, 31, 89, 151]),
    max_step_m=st.sampled_from([130, 260]),
    max_straight_fixes=st.integers(0, 3),
    min_duration_s=st.sampled_from([1, 600]),
    max_gap_s=st.sampled_from([300, DAY]),
)
def test_walks_follow_the_definition_and_share_no_fix(origin, steps, variant, **limits):
    seconds, east, north = np.cumsum(steps, axis=0).T
    fixes = laid_out(100 * (east + 1j * north) + 7, seconds, origin)
    stays = find_smot_stops(fixes, variant=variant, **limits).stays
    expected = by_definition(fixes, variant, **limits)
    assert spans(stays) == [(seconds[first], seconds[last]) for first, last in expected]
    assert stays["fixes"].sum() == len({fix for a, b in expected for fix in range(a, b + 1)})
    for position, (first, last) in zip(stays.select("lon", "lat").rows(), expected, strict=True):
        middle, _ = brute_medoid(fixes[first : last + 1])
        assert position == fixes.select("lon", "lat").row(first + middle)


@settings(max_examples=50)
@given(
    steps=st.lists(
        st.tuples(st.sampled_from([0, 60, 60, 2 * DAY]), st.integers(-2, 2)),
        min_size=2,
        max_size=60,
    ),
    max_straight_fixes=st.integers(0, 3),
)
def test_stops_with_a_span_neither_overlap_nor_cross_a_gap(steps, max_straight_fixes):
    seconds, east = np.cumsum(steps, axis=0).T
    limits = {"max_step_m": 130, "max_straight_fixes": max_straight_fixes, "min_duration_s": 1}
    fixes = laid_out(100 * east, seconds)
    stays = find_smot_stops(fixes, span_s=240, **limits).stays
    assert (stays["duration_s"] < DAY).all()
    assert (stays["start"][1:] >= stays["end"][:-1]).all()
    assert stays["fixes"].sum() <= fixes.height


def test_a_slow_walk_in_gps_error_is_told_from_rests_by_longer_steps():
    """Four hours each, in turn, with a fix a minute. The walk makes 10 m of it, and error 5 m."""
    walking = np.arange(2 * DAY // 60) // 240 % 2
    error_m = np.random.default_rng(0).normal(0, 5, (len(walking), 2)) @ [1, 1j]
    fixes = laid_out(10 * walking.cumsum() + error_m, np.arange(len(walking)) * 60)
    stays, chosen = find_smot_stops(fixes)
    assert chosen["span_s"].item() == 900
    rests = [(8 * HOUR * rest, 8 * HOUR * rest + 4 * HOUR) for rest in range(6)]
    assert np.array(spans(stays)) == pytest.approx(np.array(rests), abs=600)
    # Short stops cannot be seen in long steps.
    assert find_smot_stops(fixes, min_duration_s=300).chosen["span_s"].item() == 0


def test_a_week_of_jitter_at_one_fix_a_second_is_one_stop():
    stays = find_smot_stops(laid_out(shape("parked", 7 * DAY) / 15)).stays
    assert stays.height == 1
    assert stays["duration_s"][0] > 7 * DAY - 60


def test_the_sharpest_turn_that_can_be_asked_for_is_straight_back():
    fixes = laid_out([0, 90, 0, 90, 0], np.arange(5) * HOUR)
    assert spans(find_smot_stops(fixes, min_turn_deg=180).stays) == [(0, 3 * HOUR)]


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_fixes_give_an_empty_table(count):
    fixes = laid_out(np.arange(count) * 9, np.arange(count) * HOUR)
    assert_frame_equal(find_smot_stops(fixes).stays, pl.DataFrame(schema=STAYS))
