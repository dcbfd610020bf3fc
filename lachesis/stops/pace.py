"""The step length that parts a track's short steps from its long ones."""

import math

import numpy as np
from numba import njit

from lachesis.geodesy import distance_m
from lachesis.stops.batch import SAMPLED_STEPS, Batch, microseconds
from lachesis.stops.defaults import DENSE_S
from lachesis.stops.selection import scatter
from lachesis.stops.sphere import Floats, Integers

# A track with fewer steps does not show how the subject usually moves.
MIN_STEPS = 100


def shows_pace(batch: Batch, span_s: Floats) -> np.ndarray:
    """Whether each track has enough steps of this span, and they take long enough to tell."""
    step_s = np.maximum(span_s, batch.interval_s)
    steps = (np.diff(batch.bounds) - 1) * batch.interval_s / step_s
    return (step_s > DENSE_S) & (steps >= MIN_STEPS)


def dividing_steps_m(batch: Batch, wanted: np.ndarray, span_s: Floats) -> Floats:
    """For each wanted track, the cut that leaves the least variance in the logarithms of the steps
    on either side of it. NaN for the others."""
    least_us = least_step_us(batch, span_s)
    return _divide(batch.bounds, wanted, least_us, batch.time_us, batch.lon, batch.lat)


def least_step_us(batch: Batch, span_s: Floats) -> Floats:
    """A step ends at the first fix this much later, however the schedule jitters."""
    return microseconds(np.where(span_s > batch.interval_s, span_s - batch.interval_s / 2, 0))


@njit(cache=True, nogil=True)
def _divide(
    bounds: Integers,
    wanted: np.ndarray,
    least_us: Floats,
    time_us: Integers,
    lon: Floats,
    lat: Floats,
) -> Floats:
    cuts_m = np.full(len(wanted), np.nan)
    for track in np.flatnonzero(wanted):
        last = bounds[track + 1] - 1
        steps = last - bounds[track]
        sizes = np.empty(min(steps, SAMPLED_STEPS))
        for turn in range(len(sizes)):
            fix = bounds[track] + scatter(turn, steps)
            to = fix + 1
            while to < last and time_us[to] - time_us[fix] < least_us[track]:
                to += 1
            sizes[turn] = math.log1p(distance_m(lon[fix], lat[fix], lon[to], lat[to]))
        sizes.sort()
        mean, below, best = sizes.mean(), 0.0, -1.0
        for shorter in range(1, len(sizes)):
            below += sizes[shorter - 1] - mean
            explained = below * below / (shorter * (len(sizes) - shorter))
            if explained > best:
                best = explained
                cuts_m[track] = math.expm1((sizes[shorter - 1] + sizes[shorter]) / 2)
    return cuts_m
