"""Simulations run on a flat map, with positions as complex metres: east + north × 1j."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lachesis.fixes import REQUIRED
from lachesis.geodesy import EARTH_RADIUS_M

Positions = NDArray[np.complex128]


def gps_error(random: np.random.Generator, spread_m: float, count: int) -> Positions:
    return random.normal(0, spread_m, count) + 1j * random.normal(0, spread_m, count)


def to_fixes(
    subject: str, unix_s: NDArray[np.floating], positions: Positions, origin: tuple[float, float]
) -> pl.DataFrame:
    """Lay a track on the globe, around an origin given as longitude and latitude."""
    lon, lat = origin
    degrees = positions * math.degrees(1 / EARTH_RADIUS_M)
    return pl.DataFrame(
        {
            "subject": [subject] * len(positions),
            "time": unix_s.astype(np.int64) * 1_000_000,
            "lon": np.round(lon + degrees.real / math.cos(math.radians(lat)), 6),
            "lat": np.round(lat + degrees.imag, 6),
        }
    ).cast(REQUIRED)
