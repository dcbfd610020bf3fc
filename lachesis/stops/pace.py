"""The step length that parts a track's short steps from its long ones."""

import math

import numpy as np
from numba import njit

from lachesis.geodesy import distance_m
from lachesis.stops.batch import SAMPLED_STEPS, Batch
from lachesis.stops.selection import scatter
from lachesis.stops.sphere import Floats, Integers

# A track with fewer steps does not show how the subject usually moves.
MIN_STEPS = 100


def dividing_steps_m(batch: Batch, wanted: np.ndarray) -> Floats:
    """For each wanted track, the cut that leaves the least variance in the logarithms of the steps
    on either side of it. NaN for the others, and for short tracks."""
    return _divide(batch.bounds, wanted & (np.diff(batch.bounds) > MIN_STEPS), batch.lon, batch.lat)


@njit(cache=True, nogil=True)
def _divide(bounds: Integers, wanted: np.ndarray, lon: Floats, lat: Floats) -> Floats:
    cuts_m = np.full(len(wanted), np.nan)
    for track in np.flatnonzero(wanted):
        steps = bounds[track + 1] - bounds[track] - 1
        sizes = np.empty(min(steps, SAMPLED_STEPS))
        for turn in range(len(sizes)):
            fix = bounds[track] + scatter(turn, steps)
            sizes[turn] = math.log1p(distance_m(lon[fix], lat[fix], lon[fix + 1], lat[fix + 1]))
        sizes.sort()
        mean, below, best = sizes.mean(), 0.0, -1.0
        for shorter in range(1, len(sizes)):
            below += sizes[shorter - 1] - mean
            explained = below * below / (shorter * (len(sizes) - shorter))
            if explained > best:
                best = explained
                cuts_m[track] = math.expm1((sizes[shorter - 1] + sizes[shorter]) / 2)
    return cuts_m
