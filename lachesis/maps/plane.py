"""Web Mercator in 32-bit integers, whose overflow is the date line. A unit is about 1 cm."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

WORLD = 2**32
MAX_LAT = 85.0511

Units = NDArray[np.uint32]


def project(lon: ArrayLike, lat: ArrayLike) -> tuple[Units, Units]:
    """Units east of 180° and south of the map's top. Polar positions lie on the map's edge."""
    east = np.asarray(lon) / 360 + 0.5
    south = 0.5 - np.arctanh(np.sin(np.radians(np.clip(lat, -MAX_LAT, MAX_LAT)))) / (2 * np.pi)
    return (east * WORLD).astype(np.int64).astype(np.uint32), (south * WORLD).astype(np.uint32)


def interleave(x: ArrayLike, y: ArrayLike) -> NDArray[np.uint64]:
    """Morton codes. In their order, the points of any tile come together."""
    return _spread(x) | _spread(y) << np.uint64(1)


def _spread(values: ArrayLike) -> NDArray[np.uint64]:
    bits = np.asarray(values).astype(np.uint64)
    for shift in (16, 8, 4, 2, 1):
        bits = (bits | bits << np.uint64(shift)) & np.uint64((2**64 - 1) // (2**shift + 1))
    return bits


@dataclass(frozen=True)
class Window:
    """A part of the plane. It may run east across the date line."""

    west: int
    north: int
    width: int
    height: int

    def touches(
        self, west: ArrayLike, north: ArrayLike, width: ArrayLike = 0, height: ArrayLike = 0
    ) -> NDArray[np.bool_]:
        """Which points, or boxes, reach into it."""
        east_of = (np.asarray(west, np.int64) - self.west) & (WORLD - 1)
        south_of = np.asarray(north, np.int64) - self.north
        across = (east_of <= self.width) | (east_of + np.asarray(width) >= WORLD)
        return across & (south_of <= self.height) & (south_of + np.asarray(height) >= 0)


def enclosing(x: Units, y: Units, trim: float = 0) -> Window:
    """The narrowest window round some points, less a share of them on each side."""
    eastings = np.sort(x).astype(np.int64)
    start = eastings[(np.diff(eastings, append=eastings[0] + WORLD).argmax() + 1) % len(x)]
    west, east = np.quantile((eastings - start) % WORLD, [trim, 1 - trim])
    north, south = np.quantile(y, [trim, 1 - trim])
    return Window(int(start + west) % WORLD, int(north), int(east - west), int(south - north))
