"""CB-SMoT: stops are clusters of slow fixes."""

import numpy as np
import polars as pl
from numba import njit

from lachesis.stops import defaults
from lachesis.stops.batch import Batch, Stops, microseconds
from lachesis.stops.sphere import TIE_M, Floats, Integers, chord2, to_metres, to_points


def find_slow_stops(
    tracks: pl.DataFrame,
    *,
    path_m: float | None = None,
    min_duration_s: float | None = None,
    max_gap_s: float | None = None,
) -> Stops:
    """Find each subject's stops in tracks from `lachesis.tables.tracks.arrange`.

    In CB-SMoT (Palma et al. 2008), a fix's neighbourhood is the run of fixes within `path_m` of it
    along the track, either way. Ours does not cross a step that takes more than `max_gap_s`. A fix
    is slow if its neighbourhood lasts `min_duration_s`. The neighbourhoods of slow fixes are
    stops, joined where they share a fix.

    A threshold left as None is chosen for each subject, to suit its fix interval.
    """
    batch = Batch.of(tracks)
    limits, chosen = batch.settle(
        defaults.for_smot(batch.interval_s),
        path_m=path_m,
        min_duration_s=min_duration_s,
        max_gap_s=max_gap_s,
    )
    runs = _scan(
        batch.bounds,
        batch.time_us,
        batch.lon,
        batch.lat,
        limits["path_m"] + TIE_M,
        microseconds(limits["min_duration_s"]),
        microseconds(limits["max_gap_s"]),
    )
    return Stops(batch.describe(runs), chosen)


@njit(cache=True, nogil=True)
def _scan(
    bounds: Integers,
    time_us: Integers,
    lon: Floats,
    lat: Floats,
    path_m: Floats,
    min_duration_us: Floats,
    max_gap_us: Floats,
) -> Integers:
    runs, count = np.empty((len(time_us), 2), np.int64), 0
    for track in range(len(bounds) - 1):
        start, end = bounds[track], bounds[track + 1]
        points, times = to_points(lon[start:end], lat[start:end]), time_us[start:end]
        reach_m, along_m = path_m[track], np.zeros(len(times))
        for fix in range(1, len(times)):
            is_gap = times[fix] - times[fix - 1] > max_gap_us[track]
            step_m = 2 * reach_m if is_gap else to_metres(chord2(points, fix - 1, fix))
            along_m[fix] = along_m[fix - 1] + step_m
        first = last = 0
        for fix in range(len(times)):
            while along_m[fix] - along_m[first] > reach_m:
                first += 1
            while last + 1 < len(times) and along_m[last + 1] - along_m[fix] <= reach_m:
                last += 1
            if times[last] - times[first] >= min_duration_us[track]:
                if count == 0 or runs[count - 1, 1] < start + first:
                    runs[count, 0] = start + first
                    count += 1
                runs[count - 1, 1] = start + last
    return runs[:count].copy()
