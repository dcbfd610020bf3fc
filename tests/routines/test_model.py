from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.routines.calendar import DAY_S, WEEK_S, Calendar
from lachesis.routines.model import FEWEST_UNKNOWN_PLACES, Routine, fit
from lachesis.routines.sites import Sites, position_error_m
from tests.routines.lives import DESTINATIONS, history_of

SITES = Sites.of(DESTINATIONS, error_m=10)
# Three places in a row on the equator, the first two of them easily confused.
CLOSE = pl.DataFrame(
    {"destination": [1, 2, 3], "lon": np.array([0, 90, 900]) / METRES_PER_DEGREE, "lat": 0.0}
).with_columns(radius_m=40.0, visits=9)


def sampled(a, calendar, weeks, random):
    """A chain of places 1, 2 and 3 that follows a dense table for each interval."""
    path, intervals = [0], np.tile(calendar.intervals, weeks)
    for below, luck in zip(a.cumsum(axis=2)[intervals], random.random(len(intervals)), strict=True):
        path.append(below[path[-1]].searchsorted(luck))
    return np.array(path[:-1]) + 1


@pytest.mark.parametrize(
    ("cycle", "intervals", "weeks"),
    [("day", 4, 400), ("weekday-weekend", 8, 1000), ("week", 28, 2000)],
)
def test_fitting_recovers_known_tables(cycle, intervals, weeks):
    calendar, random = Calendar(DAY_S // 4, cycle), np.random.default_rng(1)
    a = random.dirichlet([2, 2, 2], (intervals, 3))
    path, pi = sampled(a, calendar, weeks, random), [np.full(3, 1 / 3)]
    for interval in np.tile(calendar.intervals, 3):
        pi.append(pi[-1] @ a[interval])
    seen = random.random(len(path)) < 0.8

    routine = fit(history_of(path)[seen], SITES, calendar)
    fitted = np.array([routine.a.during(slot)[1:, 1:] for slot in range(calendar.per_week)])
    assert np.abs(fitted - a[calendar.intervals]).mean() < 0.02
    alike = calendar.intervals[:, None] == calendar.intervals
    assert np.abs(routine.pi[:, 1:] - alike @ pi[-29:-1] / alike.sum(axis=1)[:, None]).mean() < 0.02
    assert routine.pi[:, 0].max() < 0.01


def test_b_is_how_often_position_error_confuses_two_places():
    random, really = np.random.default_rng(0), np.repeat([0, 1, 2], 20_000)
    east, north = random.normal(0, 30 / METRES_PER_DEGREE, (2, len(really)))
    lon = CLOSE["lon"].to_numpy()[really] + east
    seen = np.abs(lon[:, None] - CLOSE["lon"].to_numpy()).argmin(axis=1)
    visits = pl.DataFrame({"destination": seen + 1, "lon": lon, "lat": north})
    counted = np.bincount(3 * really + seen).reshape(3, 3) / 20_000

    assert position_error_m(visits, CLOSE) == pytest.approx(30, abs=2)
    assert Sites.of(CLOSE, 30).confusion().toarray()[1:, 1:] == pytest.approx(counted, abs=0.005)


@settings(max_examples=25)
@given(st.integers(0, 99), st.dictionaries(st.integers(0, 4), st.integers(1, 4), min_size=1))
def test_the_forward_algorithm_equals_enumeration(seed, observed):
    calendar = Calendar(DAY_S // 2)
    past = [1, 2, 3] * 2 + np.random.default_rng(seed).integers(1, 4, 40).tolist()
    routine = fit(history_of(past), Sites.of(CLOSE, 40), calendar)
    a, b = [routine.a.during(slot) for slot in range(5)], routine.b.toarray()
    slots = sorted(observed)
    first, total = slots[0], 0
    for path in product(range(4), repeat=slots[-1] - first + 1):
        chance = routine.pi[first, path[0]]
        for slot, state in enumerate(path, first):
            chance *= a[slot - 1][path[slot - first - 1], state] if slot > first else 1
            if slot in observed:  # There is no place 4, so that is elsewhere.
                chance *= b[state, observed[slot] % 4]
                chance /= FEWEST_UNKNOWN_PLACES if observed[slot] == 4 else 1
        total += chance

    history = history_of([observed[slot] for slot in slots], slots)
    assert b[1, 2] > 0.1
    assert routine.log_likelihoods(history, markovian=True).sum() == pytest.approx(np.log(total))


@settings(max_examples=25)
@given(st.dictionaries(st.integers(0, 400), st.integers(1, 5), min_size=1))
def test_every_table_is_a_distribution_and_survives_saving(observed):
    slots = sorted(observed)
    routine = fit(history_of([observed[slot] for slot in slots], slots), SITES, Calendar(), WEEK_S)
    loaded = Routine.from_table(pl.DataFrame({"file": [routine.to_bytes()]}))
    for table in (routine.pi, routine.b.toarray(), *map(routine.a.during, (0, 23, 167))):
        assert table.min() >= 0
        assert table.sum(axis=1) == pytest.approx(1)
    assert (loaded.pi == routine.pi).all()
    assert (loaded.a.during(5) == routine.a.during(5)).all()


def test_a_walk_follows_a():
    calendar, random = Calendar(DAY_S, "day"), np.random.default_rng(0)
    routine = fit(history_of([1, 1, 2, 3, 1, 2, 2, 1, 3, 3, 1, 4]), SITES, calendar)
    path = routine.synthesize(20_000, random, markovian=True)
    counts = np.bincount(4 * path[:-1] + path[1:]).reshape(4, 4)
    assert counts / counts.sum(axis=1)[:, None] == pytest.approx(routine.a.during(0), abs=0.015)


def test_recent_weeks_outweigh_old_ones():
    moved = history_of([1] * 168 * 10 + [2] * 168 * 6)
    for half_life_s, expected in ((np.inf, 1), (3 * WEEK_S, 2)):
        assert set(fit(moved, SITES, Calendar(), half_life_s).likeliest(np.arange(168))) == {
            expected
        }


def test_a_holds_only_the_moves_that_were_made():
    places = pl.DataFrame({"destination": range(500), "lon": np.arange(500) / 50, "lat": 0.0})
    sites = Sites.of(places.with_columns(radius_m=1.0), 10)
    routine = fit(history_of(np.arange(2000) % 500), sites, Calendar())
    assert len(routine.places) == 500
    assert len(routine.a.counted) == 1999
