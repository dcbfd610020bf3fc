from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lachesis.places.clustering import agglomerate
from lachesis.places.neighbours import NOBODY, build_tree, next_neighbour, switch
from tests.places.made_up import LONDON, apart_m, around, centres, scatter, seeds


def brute_force(lon, lat, scales_m, groups):
    apart = apart_m(lon[:, None], lat[:, None], lon, lat)
    apart = np.maximum(apart, apart.T)

    def centre(rows):
        rows = sorted(rows)
        farthest = apart[np.ix_(rows, rows)].max(axis=1)
        return rows[farthest.argmin()], farthest.min()

    clusters = {row: [row] for row in range(len(lon))}
    for scale_m in scales_m:
        while True:
            pairs = sorted((apart[a, b], a, b) for a, b in combinations(sorted(clusters), 2))
            for _, a, b in pairs:
                if groups[a] == groups[b] and centre(clusters[a] + clusters[b])[1] <= scale_m:
                    union = clusters.pop(a) + clusters.pop(b)
                    clusters[centre(union)[0]] = union
                    break
            else:
                break
        medoids = np.empty(len(lon), int)
        for medoid, rows in clusters.items():
            medoids[rows] = medoid
        yield medoids


@settings(max_examples=60)
@given(seeds, centres, st.integers(1, 70), st.sampled_from([10, 60, 250]), st.integers(1, 2))
def test_it_equals_brute_force_at_every_level(seed, centre, count, scale_m, group_count):
    rng = np.random.default_rng(seed)
    lon, lat = around(centre, scatter(rng, count))
    groups = rng.integers(0, group_count, count)
    scales_m = [scale_m, 2 * scale_m, 8 * scale_m]
    np.testing.assert_array_equal(
        list(agglomerate(lon, lat, scales_m, groups)), list(brute_force(lon, lat, scales_m, groups))
    )


def test_a_row_of_stays_does_not_chain():
    lon, lat = around(LONDON, [(40 * n, 0) for n in range(500)])
    (medoids,) = agglomerate(lon, lat, [100])
    assert apart_m(lon, lat, lon[medoids], lat[medoids]).max() <= 100
    assert 100 <= len(set(medoids)) <= 170


def test_a_stay_can_join_though_it_is_beyond_the_scale_of_the_medoid_so_far():
    lon, lat = around(LONDON, [(0, 0), (80, 0), (170, 0)])
    assert next(agglomerate(lon, lat, [100])).tolist() == [1, 1, 1]


def test_of_two_equally_close_pairs_the_earlier_merges():
    for side in (-1, 1):
        lon = side * np.array([0.001, -0.001, 0.0015, -0.0015, 0])
        assert next(agglomerate(lon, np.zeros(5), [130])).tolist() == [0, 1, 0, 1, 0]


def test_thousands_of_stays_at_one_home_are_one_cluster():
    metres = np.random.default_rng(0).normal(0, 10, (5000, 2))
    lon, lat = around(LONDON, np.vstack([metres, np.zeros((5000, 2))]))
    assert len(set(next(agglomerate(lon, lat, [100])))) == 1


@settings(max_examples=30)
@given(seeds, st.integers(1, 400))
def test_the_tree_lists_neighbours_in_order_even_on_a_grid_full_of_ties(seed, count):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 6, (count, 4)).astype(float)
    tree, on = build_tree(points), rng.random(count) < 0.7
    for point in range(count):
        switch(tree, point, True)
        switch(tree, point, bool(on[point]))
    listed = [(-1.0, NOBODY)]
    while (found := next_neighbour(tree, 0, listed[-1], 9.0))[1] != NOBODY:
        listed.append(found)
    squares = ((points - points[0]) ** 2).sum(axis=1)
    assert listed[1:] == sorted((d, n) for n, d in enumerate(squares) if n and on[n] and d <= 9)
