"""Fixes that the track leaps out to and straight back from.

That shape is also a foraging trip or an errand, so it counts only when it is too abrupt for
anything to have made, or far longer than this subject's other steps.
"""

import numpy as np
from numba import njit

from lachesis.cleaning.survivors import MINUTE_S, Mask, Survivors, apart_m
from lachesis.stops.selection import select

DEGREE_M = 111_000.0
SHARPNESS = 3.0  # each leg, over the distance between where the track left and rejoined
STANDS_OUT = 5.0  # a leg, over the subject's ordinary speeds or steps
WIDEST = 3  # fixes

# An abrupt leg is 120 m in a minute, 3 km in five minutes, or 27 km in fifteen.
ABRUPT_MPS2 = 1 / 30
LONGEST_ABRUPT_S = 30 * MINUTE_S

# The longest steps may be spikes themselves, so the yardstick is the longest one after these.
SUSPECT_SHARE = 0.02
SUSPECT_STEPS = 6
SAMPLED_STEPS = 512
GAP_INTERVALS = 3.0


@njit(cache=True, nogil=True)
def find_spikes(fixes: Survivors, min_spike_m: float) -> Mask:
    _, _, lon, lat, step_m, bounds = fixes
    flagged = np.zeros(len(step_m), np.bool_)
    for subject in range(len(bounds) - 1):
        start, stop = bounds[subject], bounds[subject + 1]
        long_step_m = np.nan  # found when first needed
        for first in range(start + 1, stop - 1):
            if step_m[first] < min_spike_m or flagged[first - 1]:
                continue
            # Most of a journey is ruled out here: it does not come back even in latitude.
            north = abs(lat[first + 1] - lat[first - 1])
            for back in range(2, WIDEST + 1):
                north = min(north, abs(lat[min(first + back, stop - 1)] - lat[first - 1]))
            if step_m[first] < SHARPNESS * DEGREE_M * north:
                continue
            for back in range(first + 1, min(first + WIDEST + 1, stop)):
                leg_m = min(step_m[first], step_m[back])
                if leg_m < min_spike_m or leg_m < SHARPNESS * apart_m(lon, lat, first - 1, back):
                    continue
                is_spike = _is_abrupt(fixes, start, stop, first, back, leg_m)
                if (
                    not is_spike
                    and back == first + 1
                    and _is_on_schedule(fixes, start, stop, first)
                ):
                    if np.isnan(long_step_m):
                        long_step_m = _long_step_m(fixes, start, stop)
                    is_spike = leg_m > STANDS_OUT * long_step_m
                if is_spike:
                    flagged[first:back] = True
                    break
    return flagged


@njit(cache=True, nogil=True)
def _is_abrupt(
    fixes: Survivors, start: int, stop: int, first: int, back: int, leg_m: float
) -> bool:
    time_s = fixes.time_s
    # One leg may span a silence, as when a receiver's first fix after waking is bad.
    duration = min(time_s[back - 1] - time_s[first - 1], time_s[back] - time_s[first])
    if duration > LONGEST_ABRUPT_S or leg_m < ABRUPT_MPS2 * duration**2:
        return False
    # The calmer side sets the pace, since the other may hold the next spike.
    pace = np.inf
    for nearest, next_nearest in ((first - 1, first - 2), (back + 1, back + 2)):
        if start < nearest < stop:
            side = 0.0
            for fix in (nearest, min(max(next_nearest, start + 1), stop - 1)):
                side = max(side, fixes.step_m[fix] / (time_s[fix] - time_s[fix - 1]))
            pace = min(pace, side)
    return pace == np.inf or leg_m / duration > STANDS_OUT * pace


@njit(cache=True, nogil=True)
def _is_on_schedule(fixes: Survivors, start: int, stop: int, fix: int) -> bool:
    """A lone fix between two silences may be all that is left of a real journey."""
    time_s = fixes.time_s
    interval = 0.0
    for neighbour in (fix - 1, fix + 2):
        if start < neighbour < stop:
            interval = max(interval, time_s[neighbour] - time_s[neighbour - 1])
    quicker_leg_s = min(time_s[fix] - time_s[fix - 1], time_s[fix + 1] - time_s[fix])
    return quicker_leg_s <= GAP_INTERVALS * interval


@njit(cache=True, nogil=True)
def _long_step_m(fixes: Survivors, start: int, stop: int) -> float:
    steps = fixes.step_m[start + 1 : stop]
    steps = steps[:: len(steps) // SAMPLED_STEPS | 1]  # odd, so as not to lock on to a rhythm
    suspects = min(max(SUSPECT_STEPS, int(SUSPECT_SHARE * len(steps))), len(steps) // 2)
    rank = len(steps) - 1 - suspects
    order = np.arange(len(steps))
    select(order, steps.copy(), rank)  # np.partition would take seconds to compile
    return steps[order[rank]]
