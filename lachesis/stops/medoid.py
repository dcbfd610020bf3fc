"""The medoid of a set of fixes: the one whose farthest fellow is nearest."""

import math

import numpy as np
from numba import int64, njit

from lachesis.stops.boxtree import latest_beyond, plant
from lachesis.stops.selection import scatter
from lachesis.stops.sphere import TIE_M, Floats, Points, chord2, to_chord2, to_metres

# Real stops settle in a handful of rounds. A ring would need one for every other fix.
ROUNDS = 24


@njit(cache=True, nogil=True)
def medoid(points: Points) -> tuple[int, float]:
    """The medoid, the earliest on a tie, and the metres from it to the farthest fix.

    A fix's reach is its distance to its farthest fellow. Its distance to a few outlying witnesses
    is a floor under that. Each round measures the fix with the lowest floor: either its reach is
    that floor, and no fix can do better, or its farthest fellow is a new witness.
    """
    floors2 = np.zeros(points.shape[1])
    witness = 0
    for _ in range(ROUNDS):
        lowest2 = math.inf
        for fix in range(len(floors2)):
            floors2[fix] = max(floors2[fix], chord2(points, fix, witness))
            lowest2 = min(lowest2, floors2[fix])
        tied2 = to_chord2(to_metres(lowest2) + TIE_M)
        best = 0
        while floors2[best] > tied2:
            best += 1
        witness, reach2 = _farthest(points, best)
        if reach2 <= tied2:
            return best, to_metres(reach2)
    return _medoid_by_search(points, floors2, reach2)


@njit(cache=True, nogil=True, locals={"start": int64, "best": int64})
def _medoid_by_search(points: Points, floors2: Floats, reach2: float) -> tuple[int, float]:
    """Ask of each fix whether it beats the best so far. In a scattered order, few do."""
    count, tree, start = len(floors2), plant(points), 0
    better2 = to_chord2(to_metres(reach2) - TIE_M / 2)
    for turn in range(count):
        fix = scatter(turn, count)
        if floors2[fix] <= better2 and latest_beyond(tree, fix, better2, start, count) < 0:
            _, reach2 = _farthest(points, fix)
            better2 = to_chord2(to_metres(reach2) - TIE_M / 2)
    tied2 = to_chord2(to_metres(reach2) + TIE_M)
    best = start
    while floors2[best] > tied2 or latest_beyond(tree, best, tied2, start, count) >= 0:
        best += 1
    return best, to_metres(_farthest(points, best)[1])


@njit(cache=True, nogil=True)
def _farthest(points: Points, fix: int) -> tuple[int, float]:
    farthest, reach2 = fix, 0.0
    for other in range(points.shape[1]):
        distance2 = chord2(points, fix, other)
        if distance2 > reach2:
            farthest, reach2 = other, distance2
    return farthest, reach2
