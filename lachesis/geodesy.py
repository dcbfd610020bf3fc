"""Distances on the sphere, callable from Python and from other kernels."""

import math

from numba import njit

EARTH_RADIUS_M = 6_371_000.0
METRES_PER_DEGREE = math.radians(EARTH_RADIUS_M)


@njit(cache=True, nogil=True)
def distance_m(lon_a: float, lat_a: float, lon_b: float, lat_b: float) -> float:
    """The great-circle distance between two positions in degrees."""
    north = math.sin(math.radians(lat_b - lat_a) / 2)
    east = math.sin(math.radians(lon_b - lon_a) / 2)
    haversine = north**2 + math.cos(math.radians(lat_a)) * math.cos(math.radians(lat_b)) * east**2
    return 2 * EARTH_RADIUS_M * math.asin(math.sqrt(min(haversine, 1.0)))
