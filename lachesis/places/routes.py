"""Sorts the trips between two destinations by the route that they take."""

import numpy as np
import polars as pl
import shapely
from numba import njit

from lachesis.places.geometry import Floats, Indices, in_space, squared_chord, squared_to_segment

SAMPLES = 40
MAX_STRAY_SAMPLES = 4
# Long trips are sampled coarsely, and a lane or a slip road is no other route at their scale.
WIDTH_PER_LENGTH = 0.03
# A trip is compared with this many routes of its pair at most, which keeps the work linear.
MAX_RIVALS = 64
BATCH_TRIPS = 10_000


def first_on_route(lines: pl.Series, pairs: Indices, slack_m: Floats, width_m: float) -> Indices:
    """For each trip's WKB line, the row of the first trip that took its route.

    The trips of each of `pairs` come together, earliest first. Two of them take one route if nine
    tenths of each lies within the width of the other. `slack_m` has two columns: the distances from
    a trip's start and from its end within which it may go any way.
    """
    leaders = np.empty(len(lines), np.int64)
    pair_starts = np.append(np.flatnonzero(np.diff(pairs, prepend=-1)), len(pairs))
    cuts = np.unique(pair_starts[pair_starts.searchsorted(range(0, len(pairs), BATCH_TRIPS))])
    for rows in np.split(np.arange(len(pairs)), cuts):
        if len(rows):
            samples, lengths_m = _sampled(lines[rows].to_numpy())
            widths_m = np.maximum(WIDTH_PER_LENGTH * lengths_m, width_m)
            leaders[rows] = rows[_follow_leaders(samples, pairs[rows], slack_m[rows], widths_m)]
    return leaders


def _sampled(lines: np.ndarray) -> tuple[Floats, Floats]:
    degrees, line_of = shapely.get_coordinates(shapely.from_wkb(lines), return_index=True)
    starts = line_of.searchsorted(np.arange(len(lines) + 1))
    return _evenly_along(in_space(degrees[:, 0], degrees[:, 1]), starts)


@njit(cache=True, nogil=True)
def _evenly_along(points: Floats, starts: Indices) -> tuple[Floats, Floats]:
    samples, lengths = np.empty((len(starts) - 1, SAMPLES, 3)), np.empty(len(starts) - 1)
    along = np.zeros(len(points))
    for line in range(len(lengths)):
        vertex, last = starts[line], starts[line + 1] - 1
        for row in range(vertex, last):
            along[row + 1] = along[row] + np.sqrt(squared_chord(points, row, row + 1))
        lengths[line] = along[last]
        for sample in range(SAMPLES):
            target = along[last] * sample / (SAMPLES - 1)
            while vertex + 1 < last and along[vertex + 1] < target:
                vertex += 1
            share = (target - along[vertex]) / max(along[vertex + 1] - along[vertex], 1e-9)
            for axis in range(3):
                step = points[vertex + 1, axis] - points[vertex, axis]
                samples[line, sample, axis] = points[vertex, axis] + share * step
    return samples, lengths


@njit(cache=True, nogil=True)
def _follow_leaders(samples: Floats, pairs: Indices, slack: Floats, widths: Floats) -> Indices:
    leaders, followers = np.arange(len(pairs)), np.zeros(len(pairs), np.int64)
    rivals, count = np.empty(MAX_RIVALS, np.int64), 0
    for trip in range(len(pairs)):
        if trip and pairs[trip] != pairs[trip - 1]:
            count = 0
        best, least_used = (MAX_STRAY_SAMPLES, trip), 0
        for slot in range(count):
            rival = rivals[slot]
            width = min(widths[trip], widths[rival])
            strays = _strays(samples[trip], samples[rival], slack[trip], width)
            if (strays, rival) < best:
                strays = max(strays, _strays(samples[rival], samples[trip], slack[trip], width))
                if (strays, rival) < best:
                    best = (strays, rival)
            if (followers[rival], rival) < (followers[rivals[least_used]], rivals[least_used]):
                least_used = slot
        leaders[trip] = best[1]
        followers[best[1]] += 1
        if best[1] == trip:
            rivals[count if count < MAX_RIVALS else least_used] = trip
            count = min(count + 1, MAX_RIVALS)
    return leaders


@njit(cache=True, nogil=True)
def _strays(line: Floats, other: Floats, slack: Floats, width: float) -> int:
    """How many samples of a line are not near another, counting no further than too many."""
    strays = segment = 0
    for sample in range(SAMPLES):
        if (
            squared_chord(line, sample, 0) <= slack[0] ** 2
            or squared_chord(line, sample, SAMPLES - 1) <= slack[1] ** 2
        ):
            continue
        # The search goes on from the segment that was near the sample before.
        for _ in range(SAMPLES - 1):
            if squared_to_segment(line, sample, other, segment, segment + 1) <= width**2:
                break
            segment = segment + 1 if segment < SAMPLES - 2 else 0
        else:
            strays += 1
            if strays > MAX_STRAY_SAMPLES:
                break
    return strays
