"""Fixes that share a time but not a position."""

import numpy as np
from numba import njit

from lachesis.cleaning.survivors import Mask, Survivors, apart_m

RIVALS_AHEAD = 8


@njit(cache=True, nogil=True)
def find_repeated_times(fixes: Survivors) -> Mask:
    """Of the fixes at one time, spare the one that makes the shortest detour."""
    time_s, bounds = fixes.time_s, fixes.bounds
    flagged = np.zeros(len(time_s), np.bool_)
    for subject in range(len(bounds) - 1):
        first, stop = bounds[subject], bounds[subject + 1]
        before = -1
        while first < stop:
            after = first + 1
            while after < stop and time_s[after] == time_s[first]:
                after += 1
            if after - first == 1:
                before = first
            else:
                before = _most_direct(fixes, before, first, after, stop)
                flagged[first:after] = True
                flagged[before] = False
            first = after
    return flagged


@njit(cache=True, nogil=True)
def _most_direct(fixes: Survivors, before: int, first: int, after: int, stop: int) -> int:
    lon, lat = fixes.lon, fixes.lat
    best, shortest = first, np.inf
    for fix in range(first, after):
        # The next time may be repeated too, and not yet settled.
        onward = np.inf if after < stop else 0.0
        for rival in range(after, min(after + RIVALS_AHEAD, stop)):
            if fixes.time_s[rival] == fixes.time_s[after]:
                onward = min(onward, apart_m(lon, lat, fix, rival))
        arriving = apart_m(lon, lat, before, fix) if before >= 0 else 0.0
        # Squares prefer the middle when several lie on the way.
        detour = arriving**2 + onward**2
        if detour < shortest:
            best, shortest = fix, detour
    return best
