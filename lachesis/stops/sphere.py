"""Fixes as points on the unit sphere, where the date line and the poles are nothing special.

The chord between two points grows with their great-circle distance, so kernels compare squared
chords and need no trigonometry.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from lachesis.geodesy import EARTH_RADIUS_M

# Rows are x, y and z; there is a column for each fix.
Points = NDArray[np.float64]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# Distances closer than this are equal. It is far above rounding error and far below GPS error.
TIE_M = 1e-6

# Taylor series, highest power first. Up to a right angle they are exact to the last digit or two.
_SINE = np.array([(-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(11))])
_COSINE = np.array([(-1) ** k / math.factorial(2 * k) for k in reversed(range(11))])


@njit(cache=True, nogil=True, fastmath={"contract"})
def to_points(lon: Floats, lat: Floats) -> Points:
    """Convert degrees. Series compile to vector instructions; calls to `math.sin` do not."""
    points = np.empty((3, len(lon)))
    x, y, z = points[0], points[1], points[2]
    for fix in range(len(lon)):
        north = math.radians(lat[fix])
        half_east = math.radians(lon[fix] - 360 * np.rint(lon[fix] * (1 / 360))) / 2
        sin_north = cos_north = sin_half = cos_half = 0.0
        for term in range(len(_SINE)):
            sin_north = sin_north * (north * north) + _SINE[term]
            cos_north = cos_north * (north * north) + _COSINE[term]
            sin_half = sin_half * (half_east * half_east) + _SINE[term]
            cos_half = cos_half * (half_east * half_east) + _COSINE[term]
        sin_half *= half_east
        x[fix] = cos_north * (1 - 2 * sin_half * sin_half)
        y[fix] = cos_north * 2 * sin_half * cos_half
        z[fix] = sin_north * north
    return points


@njit(cache=True, nogil=True)
def chord2(points: Points, a: int, b: int) -> float:
    """The squared chord between two fixes."""
    x = points[0, a] - points[0, b]
    y = points[1, a] - points[1, b]
    z = points[2, a] - points[2, b]
    return x * x + y * y + z * z


@njit(cache=True, nogil=True)
def to_chord2(metres: float) -> float:
    """The squared chord of a distance, or more than any can be if it is half the globe or more."""
    angle = max(metres, 0.0) / EARTH_RADIUS_M
    return (2 * math.sin(angle / 2)) ** 2 if angle < math.pi else 5.0


@njit(cache=True, nogil=True)
def to_metres(squared_chord: float) -> float:
    return 2 * EARTH_RADIUS_M * math.asin(min(math.sqrt(squared_chord) / 2, 1.0))
