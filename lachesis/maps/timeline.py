"""Tracks along the time axis: when there are fixes, when subjects stop, and where they are."""

from collections.abc import Iterable

import numpy as np
from numba import njit
from numpy.typing import NDArray

from lachesis.maps.shards import Track

Times = NDArray[np.int64]
UNKNOWN = -1


def count_fixes(tracks: Iterable[Track], edges: Times) -> NDArray[np.int64]:
    before = sum((track.time.searchsorted(edges) for track in tracks), np.zeros_like(edges))
    return np.diff(before)


def recorded(track: Track, edges: Times) -> NDArray[np.bool_]:
    """Which bins hold a fix, or lie within a step that is no break in recording."""
    after = track.time.searchsorted(edges)
    following = after[:-1].clip(0, len(track.time) - 1)
    step = track.time[following] - track.time[(following - 1).clip(0)]
    inside = (after[:-1] > 0) & (after[:-1] < len(track.time))
    return (np.diff(after) > 0) | (inside & (step <= track.gap))


def share_within(starts: Times, ends: Times, edges: Times) -> NDArray[np.float64]:
    """How much of each bin some intervals cover. They are in order, and do not overlap."""
    if not len(starts):
        return np.zeros(len(edges) - 1)
    latest = (starts.searchsorted(edges, "right") - 1).clip(0)
    lengths = ends - starts
    so_far = (lengths.cumsum() - lengths)[latest] + (edges - starts[latest]).clip(
        0, lengths[latest]
    )
    return np.diff(so_far) / np.diff(edges).clip(1)


def holding(starts: Times, ends: Times, times: Times) -> NDArray[np.bool_]:
    """Which times fall in one of the intervals, ends included."""
    return starts.searchsorted(times, "right") > ends.searchsorted(times, "left")


def positions(track: Track, times: Times) -> NDArray[np.int64]:
    """Rows of x and y at these times: between fixes, on the line that joins them; else UNKNOWN."""
    return _positions(track.time, track.x, track.y, track.gap, times)


@njit(cache=True, nogil=True)
def _positions(
    time: Times, x: np.ndarray, y: np.ndarray, gap: int, times: Times
) -> NDArray[np.int64]:
    found = np.full((2, len(times)), UNKNOWN, np.int64)
    for frame, after in enumerate(np.searchsorted(time, times, "right")):
        if not after:
            continue
        at, share = after - 1, 0.0
        if times[frame] > time[at]:
            if after == len(time) or time[after] - time[at] > gap:
                continue
            share = (times[frame] - time[at]) / (time[after] - time[at])
        to = min(after, len(time) - 1)
        east = np.int32(np.int64(x[to]) - np.int64(x[at]))
        found[0, frame] = (np.int64(x[at]) + int(share * east)) & 0xFFFF_FFFF
        found[1, frame] = np.int64(y[at]) + int(share * (np.int64(y[to]) - np.int64(y[at])))
    return found
