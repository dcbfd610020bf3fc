"""Stays: runs of fixes that keep within a distance for long enough."""

import math
from typing import Literal

import numpy as np
import polars as pl
from numba import int64, njit

from lachesis.geodesy import EARTH_RADIUS_M
from lachesis.stops import defaults
from lachesis.stops.batch import Batch, Stops, microseconds
from lachesis.stops.boxtree import BoxTree, latest_beyond, plant, searching_kernel
from lachesis.stops.sphere import TIE_M, Floats, Integers, Points, chord2, to_chord2, to_points

Rule = Literal["diameter", "radius"]


def find_stays(
    tracks: pl.DataFrame,
    *,
    roaming_m: float | None = None,
    min_duration_s: float | None = None,
    max_gap_s: float | None = None,
    rule: Rule = "diameter",
) -> Stops:
    """Find each subject's stays in tracks from `lachesis.tables.tracks.arrange`.

    The diameter rule (Hariharan and Toyama 2004) takes, from each fix in turn, the longest run in
    which no two fixes are more than `roaming_m` apart and no step takes more than `max_gap_s`. A
    run that lasts `min_duration_s` is a stay, and the search goes on after it.

    The radius rule (Li et al. 2008) measures from the run's first fix only, and counts the step
    that leaves towards `min_duration_s`. It is here for comparison with published work.

    A threshold left as None is chosen for each subject, to suit its fix interval.
    """
    batch = Batch.of(tracks)
    as_radius = {"diameter": False, "radius": True}[rule]
    limits, chosen = batch.settle(
        defaults.for_stays(batch.interval_s, as_radius=as_radius),
        roaming_m=roaming_m,
        min_duration_s=min_duration_s,
        max_gap_s=max_gap_s,
    )
    runs = _scan(
        batch.bounds,
        batch.time_us,
        batch.lon,
        batch.lat,
        limits["roaming_m"],
        microseconds(limits["min_duration_s"]),
        microseconds(limits["max_gap_s"]),
        as_radius,
    )
    return Stops(batch.describe(runs), chosen)


@njit(cache=True, nogil=True)
def _scan(
    bounds: Integers,
    time_us: Integers,
    lon: Floats,
    lat: Floats,
    roaming_m: Floats,
    min_duration_us: Floats,
    max_gap_us: Floats,
    as_radius: bool,
) -> Integers:
    """Cut tracks into stretches that no stay can cross, and apply the rule to each.

    Gaps cut, and so does a step whose latitude alone exceeds a diameter. That changes no result,
    but short stretches need no search, and the rest fit the processor's cache.
    """
    runs, count = np.empty((len(time_us), 2), np.int64), 0
    for track in range(len(bounds) - 1):
        too_far_m = math.inf if as_radius else roaming_m[track] + 1
        max_step_deg = math.degrees(too_far_m / EARTH_RADIUS_M)
        end = bounds[track]
        while end < bounds[track + 1]:
            start, end = end, end + 1
            while (
                end < bounds[track + 1]
                and time_us[end] - time_us[end - 1] <= max_gap_us[track]
                and abs(lat[end] - lat[end - 1]) <= max_step_deg
            ):
                end += 1
            if time_us[end - 1] - time_us[start] < min_duration_us[track]:
                continue
            points, times = to_points(lon[start:end], lat[start:end]), time_us[start:end]
            stretch = (points, times, roaming_m[track], min_duration_us[track], runs[count:])
            found = _by_radius(*stretch) if as_radius else _by_diameter(*stretch)
            for run in range(count, count + found):
                runs[run, 0] += start
                runs[run, 1] += start
            count += found
    return runs[:count].copy()


@njit(cache=True, nogil=True, locals={"first": int64})
def _by_diameter(
    points: Points, time_us: Integers, roaming_m: float, min_duration_us: float, runs: Integers
) -> int:
    """Write the stays to `runs`, and count them.

    The fixes in `range(first, end)` always lie within the diameter. When the next one does not
    fit and they have not lasted, no run that starts up to the last fix it conflicts with can last
    either. So both ends only move forward.
    """
    limit2, tree = to_chord2(roaming_m + TIE_M), plant(points)
    first = end = due = count = 0
    while first < len(time_us):
        due = max(due, first)
        while due < len(time_us) and time_us[due] - time_us[first] < min_duration_us:
            due += 1
        if due == len(time_us):
            break
        # A stay from `first` would hold the fix at which its time is up. On the move, a few probes
        # back from that one find a conflict, and rule out every start before it.
        probe = due
        while probe > first and chord2(points, probe, due) <= limit2:
            probe = max(first, 2 * probe - due - 4)
        if chord2(points, probe, due) > limit2:
            first = probe + 1
            continue

        end, conflict = _extend(tree, limit2, first, max(end, first + 1))
        if end > due:
            runs[count, 0], runs[count, 1] = first, end - 1
            first, count = end, count + 1
        else:
            first, end = conflict + 1, end + 1
    return count


@searching_kernel
def _extend(tree: BoxTree, limit2: float, first: int, end: int) -> tuple[int, int]:
    """The first fix from `end` on that does not fit the run, and the last one it conflicts with.

    If a fix fits with room to spare, so do those after it that stay within that room. The room
    asked for grows while it is there, so that one search admits many fixes.
    """
    points, limit = tree.points, math.sqrt(limit2)
    room, conflict = limit / 16, first - 1
    while end < points.shape[1]:
        conflict = latest_beyond(tree, end, limit2 - room * (2 * limit - room), first, end)
        if conflict < first:
            searched, end = end, end + 1
            while end < points.shape[1] and chord2(points, searched, end) <= room * room:
                end += 1
            room = min(max(1.5 * room, limit / 256), limit / 2)
        elif chord2(points, end, conflict) > limit2:
            break
        else:
            room = room / 4 if room > limit / 256 else 0.0
    return end, conflict


@njit(cache=True, nogil=True)
def _by_radius(
    points: Points, time_us: Integers, roaming_m: float, min_duration_us: float, runs: Integers
) -> int:
    limit2 = to_chord2(roaming_m)
    first = count = 0
    for fix in range(1, len(time_us) + 1):
        if fix < len(time_us) and chord2(points, first, fix) < limit2:
            continue
        if time_us[min(fix, len(time_us) - 1)] - time_us[first] >= min_duration_us:
            runs[count, 0], runs[count, 1] = first, fix - 1
            count += 1
        first = fix
    return count
