"""Geometry on rows of coordinates, in any number of dimensions."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from lachesis.geodesy import EARTH_RADIUS_M
from lachesis.stops.sphere import to_points

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def in_space(lon: Floats, lat: Floats) -> Floats:
    """A row of x, y and z for each position, in metres from the Earth's centre."""
    return np.multiply(to_points(lon, lat).T, EARTH_RADIUS_M, order="C")


def arcs_m(points: Floats, others: Floats) -> Floats:
    """The great-circle distance from each point to the one in the same row of `others`."""
    steps = points - others
    half_chords = np.sqrt(np.einsum("ij,ij->i", steps, steps)) / (2 * EARTH_RADIUS_M)
    return 2 * EARTH_RADIUS_M * np.arcsin(np.minimum(half_chords, 1))


def near_lon(lon: Floats, reference: Floats | float) -> Floats:
    """The same longitudes, moved by whole turns to within 180° of a reference."""
    return lon - 360 * np.round((lon - reference) / 360)


@njit(cache=True, nogil=True, inline="always")
def squared_chord(points: Floats, a: int, b: int) -> float:
    total = 0.0
    for axis in range(points.shape[1]):
        total += (points[a, axis] - points[b, axis]) ** 2
    return total


@njit(cache=True, nogil=True, inline="always")
def squared_to_segment(points: Floats, point: int, line: Floats, start: int, end: int) -> float:
    """The squared distance from a point to the segment between two rows of `line`."""
    along = length = offset = 0.0
    for axis in range(points.shape[1]):
        step = line[end, axis] - line[start, axis]
        away = points[point, axis] - line[start, axis]
        along += step * away
        length += step * step
        offset += away * away
    if along <= 0:
        return offset
    return offset - along * along / length if along < length else offset - 2 * along + length
