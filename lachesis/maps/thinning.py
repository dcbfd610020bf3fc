"""Lines with no more vertices than a screen can show."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from lachesis.maps.plane import WORLD, Units, Window

# The rows to draw, and for each whether a line leads to it from the one before.
Kept = tuple[NDArray[np.int64], NDArray[np.bool_]]
# Positions in order, a clock, and the longest step on that clock that is drawn as a line.
Line = tuple[Units, Units, NDArray[np.int64], int]


def thin(lines: Sequence[Line], window: Window, pixel: int, budget: int) -> list[Kept]:
    """Keep what lies in or crosses the window, coarsely enough to fit a budget of vertices."""
    box, tolerance = (window.west, window.north, window.width, window.height), 1.5 * pixel
    while True:
        kept = [_thin(*line, *box, int(tolerance)) for line in lines]
        excess = sum(len(rows) for rows, _ in kept) / budget
        if excess <= 1:
            return kept
        if tolerance > max(window.width, window.height):
            # Only breaks in recording are left, so show a sample of lone fixes.
            samples = (rows[:: int(excess) + 1] for rows, _ in kept)
            return [(rows, np.zeros(len(rows), bool)) for rows in samples]
        tolerance *= max(excess, 1.4)


@njit(cache=True, nogil=True)
def _thin(
    x: Units,
    y: Units,
    clock: np.ndarray,
    gap: int,
    west: int,
    north: int,
    width: int,
    height: int,
    tolerance: int,
) -> Kept:
    rows, joined = np.empty(len(x), np.int64), np.empty(len(x), np.bool_)
    middle, count = west + width // 2, 0
    drawing = False
    for at in range(len(x)):
        onward = False  # whether the step from here to the next fix is drawn
        east, south = _east_of(middle, x[at]), y[at] - north
        if at + 1 < len(x) and clock[at + 1] - clock[at] <= gap:
            next_east = east + _east_of(x[at], x[at + 1])
            next_south = y[at + 1] - north
            onward = (
                2 * min(east, next_east) <= width
                and 2 * max(east, next_east) >= -width
                and min(south, next_south) <= height
                and max(south, next_south) >= 0
            )
        if drawing and onward:
            last = rows[count - 1]
            across = abs(_east_of(x[last], x[at]))
            keep = max(across, abs(south + north - y[last])) >= tolerance
        else:
            keep = drawing or onward or (2 * abs(east) <= width and 0 <= south <= height)
        if keep:
            rows[count], joined[count] = at, drawing
            count += 1
        drawing = onward
    return rows[:count].copy(), joined[:count].copy()


@njit(cache=True, nogil=True)
def _east_of(origin: int, x: int) -> int:
    """The short way round, and negative if that is west."""
    return ((WORLD // 2 + x - origin) & (WORLD - 1)) - WORLD // 2
