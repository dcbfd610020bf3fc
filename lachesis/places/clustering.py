"""Agglomeration with a bound on each cluster's size, after Hariharan and Toyama (2004).

Merge the closest pair of clusters whose union keeps every point within the scale of its medoid,
until no such pair is left. The medoid is the point whose farthest fellow is nearest, and two
clusters are as close as their medoids. Every tie goes to the earlier row.

A cluster is known by its medoid. Each keeps one offer in a heap: its nearest neighbour that it has
not yet tried. A new cluster tries all its neighbours afresh, so no pair is missed.
"""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from numba import njit

from lachesis.places.geometry import Floats, Indices
from lachesis.places.neighbours import NOBODY, Tree, build_tree, next_neighbour, switch
from lachesis.stops.medoid import medoid
from lachesis.stops.sphere import TIE_M, to_chord2, to_points

# Groups lie this far apart along a fourth axis, which puts them out of each other's reach.
GROUP_SPACING = 4.0

# Squared chord, lower medoid, higher medoid, the one that made the offer, and when it did.
Offer = tuple[float, int, int, int, int]


def agglomerate(
    lon: Floats,
    lat: Floats,
    scales_m: Sequence[float],
    groups: Indices | None = None,
    places: Indices | None = None,
) -> Iterator[Indices]:
    """For each of some rising scales, the row of every point's medoid. Each level feeds the next.

    Points of different `groups` never merge. Points with the same number in `places` are one
    cluster of the first level, which nothing joins there; a negative number means no place.
    """
    count = len(lon)
    if not count:
        yield from (np.empty(0, np.int64) for _ in scales_m)
        return
    groups = np.zeros(count, np.int64) if groups is None else groups
    places = np.full(count, NOBODY) if places is None else places

    # Points at one position would merge first anyway, and would all ask for the same neighbour.
    table = pl.DataFrame({"lon": lon, "lat": lat, "group": groups, "place": places})
    twins = table.with_row_index().select(pl.first("index").over(table.columns)).to_series()
    rows, site_of = np.unique(twins.to_numpy().astype(np.int64), return_inverse=True)
    points = to_points(lon, lat)[:, rows]
    tree = build_tree(np.vstack([points, groups[rows] * GROUP_SPACING]).T.copy())

    medoids, frozen = np.arange(len(rows)), places[rows] >= 0
    for _, named in table[rows].with_row_index().filter(frozen).group_by("place"):
        members = named["index"].to_numpy()
        medoids[members] = members[medoid(points.take(members, axis=1))[0]]

    for scale_m in scales_m:
        medoids = _merge(tree, medoids, frozen, float(scale_m))
        frozen = np.zeros_like(frozen)
        yield rows[medoids][site_of]


@njit(cache=True, nogil=True)
def _merge(tree: Tree, medoids: Indices, frozen: np.ndarray, scale_m: float) -> Indices:
    # Each cluster is a list in row order, from `first[its medoid]` along `following` to `count`.
    count = len(medoids)
    first, following = np.full(count, count), np.empty(count, np.int64)
    for point in range(count - 1, -1, -1):
        following[point], first[medoids[point]] = first[medoids[point]], point
        switch(tree, point, medoids[point] == point and not frozen[point])

    # Both medoids must end up within the scale of the new one.
    reach = to_chord2(2 * scale_m + TIE_M)
    formed_at, clock = np.zeros(count, np.int64), count  # a literal would be compiled for twice
    anyone = (-1.0, count)
    offers = [(0.0, count, count, count, count) for _ in range(0)]
    for point in range(count):
        if tree.is_on[point]:
            _offer(offers, point, next_neighbour(tree, point, anyone, reach), clock)

    members = np.empty(count + 1, np.int64)
    while offers:
        apart, lower, higher, asker, made_at = heapq.heappop(offers)
        asked = lower + higher - asker
        if not tree.is_on[asker] or formed_at[asker] > made_at:
            continue
        after = (apart, asked)
        if tree.is_on[asked] and formed_at[asked] <= made_at:
            union = _union(tree.points, following, first[asker], first[asked], members)
            index, radius_m = medoid(union)
            if radius_m <= scale_m:
                centre: int = members[index]
                for slot in range(union.shape[1]):
                    following[members[slot]] = members[slot + 1]
                for point in (asker, asked, centre):
                    switch(tree, point, point == centre)
                asker, after, clock = centre, anyone, clock + 1
                first[centre], formed_at[centre] = members[0], clock
        _offer(offers, asker, next_neighbour(tree, asker, after, reach), clock)

    merged = medoids.copy()
    for point in range(count):
        member = first[point] if tree.is_on[point] else count
        while member < count:
            merged[member], member = point, following[member]
    return merged


@njit(cache=True, nogil=True)
def _offer(offers: list[Offer], asker: int, neighbour: tuple[float, int], clock: int) -> None:
    apart, asked = neighbour
    if asked != NOBODY:
        heapq.heappush(offers, (apart, min(asker, asked), max(asker, asked), asker, clock))


@njit(cache=True, nogil=True)
def _union(points: Floats, following: Indices, a: int, b: int, members: Indices) -> Floats:
    """Put two lists in order in `members`, then the end mark, and give their x, y and z."""
    size = 0
    while min(a, b) < len(following):
        a, b = min(a, b), max(a, b)
        members[size], a = a, following[a]
        size += 1
    members[size] = len(following)
    union = np.empty((3, size))
    for slot in range(size):
        for axis in range(3):
            union[axis, slot] = points[members[slot], axis]
    return union
