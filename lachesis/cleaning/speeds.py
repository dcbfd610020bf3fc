"""Fixes that the subject could not have reached in the time.

A step alone cannot say which of its ends is wrong. So each track keeps the chain of fixes that
scores best, where a fix earns a point and an impossible step costs `LEAP_COST`. Stray fixes and
short bursts drop out, as does one of two interleaved tracks. A jump with a long track on each
side stays, since neither side is in doubt.
"""

import numpy as np
from numba import njit

from lachesis.cleaning.survivors import Mask, Survivors, apart_m

POSITION_SLACK_M = 100.0
CLOCK_SLACK_S = 1.0
# With no run-up, a step may average a fast car's speed, plus what an airliner gains as it climbs.
GROUND_SPEED_MPS = 60.0
CLIMB_MPS2 = 0.6
RUN_UP_S = 30.0

LEAP_COST = 30.0
# A position that was just reported is weaker evidence than a new one: stuck devices repeat.
ECHO_WORTH = 0.5
ECHO_FIXES = 8
LONGEST_SKIP = int(2 * LEAP_COST / ECHO_WORTH)


@njit(cache=True, nogil=True)
def find_impossible_speeds(fixes: Survivors, max_speed_mps: float) -> Mask:
    time_s, step_m, bounds = fixes.time_s, fixes.step_m, fixes.bounds
    flagged = np.zeros(len(time_s), np.bool_)
    leaps = np.zeros(len(time_s), np.bool_)
    surely_possible_mps = min(GROUND_SPEED_MPS, max_speed_mps)
    for subject in range(len(bounds) - 1):
        start, stop = bounds[subject], bounds[subject + 1]
        for fix in range(start + 1, stop):
            sure_m = POSITION_SLACK_M + surely_possible_mps * (time_s[fix] - time_s[fix - 1])
            if step_m[fix] > sure_m:
                leaps[fix] = _strain(fixes, start, stop, fix - 1, fix, max_speed_mps) >= 1
        # No chain gains by leaving out a fix that is farther than this from every leap.
        first = end = start
        for fix in start + np.flatnonzero(leaps[start:stop]):
            if fix - LONGEST_SKIP > end:
                _keep_best_chain(fixes, first, end, leaps, max_speed_mps, flagged)
                first = fix - LONGEST_SKIP
            end = min(fix + LONGEST_SKIP, stop)
        _keep_best_chain(fixes, first, end, leaps, max_speed_mps, flagged)
    return flagged


@njit(cache=True, nogil=True)
def _keep_best_chain(
    fixes: Survivors, start: int, stop: int, leaps: Mask, max_speed_mps: float, flagged: Mask
) -> None:
    lon, lat = fixes.lon[start:stop], fixes.lat[start:stop]
    count = stop - start
    if count == 0:
        return
    score = np.empty(count)  # of the best chain that ends at each fix
    record = np.empty(count)  # the best score up to each fix
    link = np.empty(count, np.int64)
    leader = 0
    for fix in range(count):
        best, previous = 0.0, -1
        if fix and not leaps[start + fix]:
            best, previous = score[fix - 1], fix - 1
        if fix and best < record[fix - 1]:
            if score[leader] - LEAP_COST > best:
                best, previous = score[leader] - LEAP_COST, leader
            for earlier in range(fix - 2, max(fix - LONGEST_SKIP, 0) - 1, -1):
                if record[earlier] <= best:
                    break
                if score[earlier] > best:
                    # Charging for a strained link keeps good fixes from being dropped merely to
                    # buy the time to reach bad ones.
                    strain = _strain(
                        fixes, start, stop, start + earlier, start + fix, max_speed_mps
                    )
                    if score[earlier] - LEAP_COST * strain > best:
                        best, previous = score[earlier] - LEAP_COST * strain, earlier
        worth = 1.0
        for recent in range(max(fix - ECHO_FIXES, 0), fix):
            if lon[recent] == lon[fix] and lat[recent] == lat[fix]:
                worth = ECHO_WORTH
        score[fix], link[fix] = best + worth, previous
        if score[fix] > score[leader]:
            leader = fix
        record[fix] = score[leader]
    flagged[start:stop] = True
    while leader >= 0:
        flagged[start + leader] = False
        leader = link[leader]


@njit(cache=True, nogil=True)
def _strain(fixes: Survivors, start: int, stop: int, a: int, b: int, max_speed_mps: float) -> float:
    """How hard it is to get from fix `a` to fix `b`, from 0 for no effort to 1 for impossible."""
    _, time_s, lon, lat, step_m, _ = fixes
    distance = apart_m(lon, lat, a, b)
    if distance <= POSITION_SLACK_M:
        return 0.0
    # Some feeds repeat a position until the next one comes.
    while a > start and step_m[a] == 0 and time_s[b] - time_s[a - 1] <= RUN_UP_S:
        a -= 1
    duration = time_s[b] - time_s[a] + CLOCK_SLACK_S
    speed = (distance - POSITION_SLACK_M) / duration
    if speed > max_speed_mps:
        return 1.0
    if stop - start == 2:
        return 0.0

    run_up = 0.0
    before, after = a, b
    while before > start and time_s[a] - time_s[before] < RUN_UP_S:
        before = max(2 * before - a - 1, start)
    while after < stop - 1 and time_s[after] - time_s[b] < RUN_UP_S:
        after = min(2 * after - b + 1, stop - 1)
    # Only progress the same way counts, so that a zigzag is no run-up to itself.
    if before < a:
        run_up = max(
            run_up, (apart_m(lon, lat, before, b) - distance) / (time_s[a] - time_s[before])
        )
    if after > b:
        run_up = max(run_up, (apart_m(lon, lat, a, after) - distance) / (time_s[after] - time_s[b]))
    allowance = GROUND_SPEED_MPS + CLIMB_MPS2 * duration / 2
    return min(max(speed - run_up, 0.0) / allowance, 1.0)
