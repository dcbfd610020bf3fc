import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import lachesis
from lachesis.stops.cb_smot import find_slow_stops
from tests.stops.reference import ORIGINS, SPHERE, laid_out, spans


def by_definition(fixes, path_m, min_duration_s, max_gap_s):
    lon, lat = fixes.select("lon", "lat").to_numpy().T
    seconds = fixes["time"].dt.epoch("s").to_numpy()
    metres = SPHERE.inv(lon[:-1], lat[:-1], lon[1:], lat[1:])[2]
    metres[np.diff(seconds) > max_gap_s] = np.inf
    clusters = []
    for fix in range(fixes.height):
        near = {
            other
            for other in range(fixes.height)
            if metres[min(fix, other) : max(fix, other)].sum() <= path_m
        }
        if seconds[max(near)] - seconds[min(near)] >= min_duration_s:
            touched = [cluster for cluster in clusters if cluster & near]
            clusters = [each for each in clusters if not each & near] + [near.union(*touched)]
    return sorted((seconds[min(each)], seconds[max(each)]) for each in clusters)


@settings(max_examples=150)
@given(
    origin=st.sampled_from(ORIGINS),
    steps=st.lists(
        st.tuples(st.sampled_from([0, 60, 300, 2000]), st.integers(-2, 2), st.integers(-1, 1)),
        min_size=2,
        max_size=40,
    ),
    path_m=st.sampled_from([53.3, 253.3, 777.7]),
    min_duration_s=st.sampled_from([1, 600, 3000]),
    max_gap_s=st.sampled_from([300, 86_400]),
)
def test_walks_follow_the_definition_for_each_subject(origin, steps, **limits):
    seconds, east, north = np.cumsum(steps, axis=0).T
    a, b = (laid_out(100 * (east + 1j * north) + 7, seconds, origin, name) for name in "ab")
    stays = find_slow_stops(pl.concat([a, b]), **limits).stays
    assert spans(stays) == 2 * by_definition(a, **limits)


def test_a_slow_straight_stretch_is_a_stop_though_it_never_turns():
    fixes = laid_out(np.cumsum([900] * 4 + [10] * 5 + [900] * 4), np.arange(13) * 3600)
    found = lachesis.analyze("smot", fixes, variant="cb")["stays"]
    assert spans(found) == [(3 * 3600, 8 * 3600)]
    assert lachesis.analyze("smot", fixes, variant="db")["stays"].is_empty()
