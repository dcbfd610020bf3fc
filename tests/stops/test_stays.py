from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import lachesis
from lachesis.stops.stays import find_stays
from lachesis.stops.table import STAYS
from tests.stops.reference import ORIGINS, brute_medoid, distances_m, laid_out, shape, spans, track

HOUR, DAY = 3600, 86_400


def brute_stays(fixes, roaming_m, min_duration_s, max_gap_s):
    apart, seconds = distances_m(fixes), fixes["time"].dt.epoch("s").to_list()
    found, first = [], 0
    while first < fixes.height:
        last = first
        while (
            last + 1 < fixes.height
            and seconds[last + 1] - seconds[last] <= max_gap_s
            and apart[last + 1, first : last + 1].max() <= roaming_m + 1e-6
        ):
            last += 1
        if seconds[last] - seconds[first] >= min_duration_s:
            found.append((first, last))
            first = last
        first += 1
    return found


def assert_equals_brute_force(fixes, **limits):
    stays = find_stays(fixes, **limits).stays
    expected = brute_stays(fixes, **limits)
    assert stays.height == len(expected)
    for stay, (first, last) in zip(stays.iter_rows(named=True), expected, strict=True):
        inside = fixes[first : last + 1]
        middle, radius_m = brute_medoid(inside)
        assert (stay["start"], stay["end"]) == (inside["time"][0], inside["time"][-1])
        assert stay["fixes"] == inside.height
        assert (stay["lon"], stay["lat"]) == inside.select("lon", "lat").row(middle)
        assert stay["radius_m"] == pytest.approx(radius_m, abs=1e-6)
        assert stay["observed_s"] + stay["assumed_s"] == stay["duration_s"]


@settings(max_examples=200)
@given(
    origin=st.sampled_from(ORIGINS),
    steps=st.lists(
        st.tuples(st.sampled_from([0, 1, 60, 300, 2000]), st.integers(-3, 3), st.integers(-3, 3)),
        min_size=1,
        max_size=80,
    ),
    roaming_m=st.sampled_from([0.5, 73.3, 201.7, 1003.1]),
    min_duration_s=st.sampled_from([1, 300, 1200]),
    max_gap_s=st.sampled_from([60, 300, DAY]),
)
def test_walks_on_a_grid_equal_brute_force(origin, steps, **limits):
    seconds, east, north = np.cumsum(steps, axis=0).T
    assert_equals_brute_force(laid_out(25 * (east + 1j * north), seconds, origin), **limits)


@settings(max_examples=50)
@given(
    kind=st.sampled_from(["parked", "wandering", "ring", "shuffled ring", "three spots"]),
    seed=st.integers(0, 1000),
    origin=st.sampled_from(ORIGINS),
    roaming_m=st.floats(185, 215),
    min_duration_s=st.sampled_from([20, 200, 700]),
)
def test_long_runs_equal_brute_force(kind, seed, origin, roaming_m, min_duration_s):
    fixes = laid_out(shape(kind, 1100, seed), origin=origin)
    limits = {"roaming_m": roaming_m, "min_duration_s": min_duration_s, "max_gap_s": DAY}
    assert_equals_brute_force(fixes, **limits)


@given(st.lists(st.tuples(st.floats(-180, 180), st.floats(-90, 90)), min_size=1, max_size=40))
def test_stays_as_wide_as_oceans_equal_brute_force(positions):
    fixes = track(range(len(positions)), *zip(*positions, strict=True))
    assert_equals_brute_force(fixes, roaming_m=12_345_678, min_duration_s=1, max_gap_s=DAY)


@pytest.mark.parametrize("kind", ["parked", "three spots"])
def test_a_week_at_one_fix_a_second_is_one_stay(kind):
    stays = find_stays(laid_out(shape(kind, 7 * DAY)), roaming_m=400 if kind == "parked" else 215)[
        0
    ]
    assert stays.select("fixes", "assumed_s").rows() == [(7 * DAY, 0)]


def test_a_slow_drift_that_never_lasts_is_no_stay():
    drift = laid_out(np.arange(7 * DAY) * 200 / (DAY - 10) + 0j)
    assert find_stays(drift, min_duration_s=DAY).stays.is_empty()
    assert find_stays(drift, min_duration_s=DAY - 20).stays.height == 7


def test_a_ring_has_its_first_fix_for_a_medoid():
    ring = laid_out(shape("ring", 50_000), origin=(0, 90))
    (stay,) = find_stays(ring, roaming_m=201).stays.rows(named=True)
    assert (stay["lon"], stay["lat"]) == ring.select("lon", "lat").row(0)
    assert stay["radius_m"] == pytest.approx(200)


def test_the_last_stay_counts_and_limits_are_inclusive():
    fixes = laid_out([-5000, 0, 200], [0, 600, 1200])
    stays = find_stays(fixes, roaming_m=200, min_duration_s=600, max_gap_s=600).stays
    assert spans(stays) == [(600, 1200)]


@pytest.mark.parametrize("day", [(2025, 3, 30), (2025, 10, 26)])
def test_an_hour_is_an_hour_when_the_clocks_change(day):
    start = datetime(*day, 0, 30, tzinfo=UTC)
    times = [start + timedelta(minutes=minute) for minute in range(61)]
    local = pl.Series(times).dt.convert_time_zone("Europe/Berlin")
    assert local.dt.dst_offset().n_unique() == 2
    fixes = pl.DataFrame({"time": local, "lon": 13.4, "lat": 52.5})
    stays = lachesis.analyze("stays", fixes, clean=False)["stays"]
    assert stays.select("start", "duration_s").rows() == [(start, HOUR)]


@pytest.mark.parametrize("rule", ["diameter", "radius"])
def test_a_stay_ends_at_its_last_fix_when_the_signal_is_lost(rule):
    fixes = laid_out([0, 5, 10, 9000], [0, 450, 900, 8 * HOUR])
    assert spans(find_stays(fixes, rule=rule).stays) == [(0, 900)]


def test_losing_the_signal_mid_trip_is_no_stay():
    fixes = laid_out([0, 500, 9000, 9500], [0, 60, 8 * HOUR, 8 * HOUR + 60])
    assert find_stays(fixes).stays.is_empty()


def test_a_night_with_no_fixes_is_bridged_as_assumed_time():
    seconds = [*range(0, 601, 60), *range(600 + 8 * HOUR, 901 + 8 * HOUR, 60)]
    stays = find_stays(laid_out([0] * len(seconds), seconds)).stays
    assert stays.select("observed_s", "assumed_s").rows() == [(900, 8 * HOUR)]


@pytest.mark.parametrize("rule", ["diameter", "radius"])
@pytest.mark.parametrize("before", [1, 2, 15, 29])
def test_no_stay_spans_a_four_year_gap_wherever_it_falls(rule, before):
    seconds = np.arange(30) * 120
    seconds[before:] += 4 * 365 * DAY
    stays = find_stays(laid_out([0] * 30, seconds), rule=rule).stays
    assert 0 < stays["duration_s"].max() < HOUR


def test_a_stay_on_the_date_line_is_whole():
    fixes = track([0, 600, 1200], [179.9995, 180.0, -179.9995], [-16.8] * 3)
    assert find_stays(fixes).stays.select("fixes", "lon").rows() == [(3, 180.0)]


def test_one_bad_fix_does_not_split_a_stay():
    positions = shape("parked", 121) / 5
    positions[60] += 5000
    fixes = laid_out(positions, np.arange(121) * 30)
    assert lachesis.analyze("stays", fixes, clean=False)["stays"].height == 2
    assert spans(lachesis.analyze("stays", fixes)["stays"]) == [(0, HOUR)]


def test_the_radius_rule_measures_from_the_first_fix_and_never_looks_back():
    fixes = laid_out([0, 90, -90, 150, 160, 400, 410], [0, 300, 500, 600, 700, 800, 1500])
    stays = find_stays(fixes, rule="radius", roaming_m=100, min_duration_s=600).stays
    assert spans(stays) == [(0, 500), (800, 1500)]


@pytest.mark.parametrize("analysis", ["stays", "smot"])
def test_subjects_do_not_affect_each_other(analysis):
    alone = [
        laid_out(shape("parked", count), np.arange(count) * interval_s, subject=name)
        for name, count, interval_s in [("a", 900, 5), ("b", 1, 1), ("c", 50, HOUR)]
    ]
    together = lachesis.analyze(analysis, pl.concat(alone).sort("time"), clean=False)["stays"]
    apart = [lachesis.analyze(analysis, fixes, clean=False)["stays"] for fixes in alone]
    assert "c" in together["subject"]
    assert_frame_equal(together, pl.concat(apart))


@pytest.mark.parametrize("rule", ["diameter", "radius"])
@pytest.mark.parametrize("count", [0, 1])
def test_no_fix_or_one_gives_an_empty_table(rule, count):
    assert_frame_equal(find_stays(laid_out([0] * count), rule=rule).stays, STAYS.to_frame())


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"roaming_m": 2e7, "max_gap_s": 1e12}, [(0, 3000)]),
        ({"roaming_m": 1e-9, "min_duration_s": 600}, [(0, 1000)]),
        ({"min_duration_s": 1e12}, []),
        ({"min_duration_s": 1e-9}, [(0, 1000), (2000, 3000)]),
        ({"max_gap_s": 1e-9}, []),
    ],
)
def test_extreme_thresholds(limits, expected):
    fixes = laid_out([0, 0, 5e6, 5e6 + 1], [0, 1000, 2000, 3000])
    assert spans(lachesis.analyze("stays", fixes, clean=False, **limits)["stays"]) == expected


@pytest.mark.parametrize("limits", [{"roaming_m": 0}, {"max_gap_s": -1}, {"rule": "square"}])
def test_impossible_thresholds_are_refused_by_name(limits):
    with pytest.raises(lachesis.InputError, match=next(iter(limits))):
        lachesis.analyze("stays", laid_out([0]), **limits)
