"""Simulations run on a flat map, with positions as complex metres: east + north × 1j."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pyproj import Proj

from lachesis.geodesy import EARTH_RADIUS_M
from lachesis.tables.fixes import REQUIRED

Positions = NDArray[np.complex128]
Floats = NDArray[np.float64]
# A longitude and a latitude.
Origin = tuple[float, float]


def gps_error(random: np.random.Generator, spread_m: float, count: int) -> Positions:
    return random.normal(0, spread_m, count) + 1j * random.normal(0, spread_m, count)


def middle_of(lon: Floats, lat: Floats) -> Origin:
    """The median position, wherever the date line falls."""
    east = np.median((lon - lon[0] + 180) % 360 - 180)
    return float((lon[0] + east + 180) % 360 - 180), float(np.median(lat))


def to_plane(lon: Floats, lat: Floats, origin: Origin) -> Positions:
    east, north = _projection(origin)(lon, lat)
    return east + 1j * north


def to_globe(positions: Positions, origin: Origin) -> tuple[Floats, Floats]:
    lon, lat = _projection(origin)(positions.real, positions.imag, inverse=True)
    return np.round(lon, 6), np.round(lat, 6)


def to_fixes(
    subject: str, unix_s: NDArray[np.floating], positions: Positions, origin: Origin
) -> pl.DataFrame:
    lon, lat = to_globe(positions, origin)
    fixes = pl.DataFrame({"time": unix_s.astype(np.int64) * 1_000_000, "lon": lon, "lat": lat})
    return fixes.select(pl.lit(subject, pl.Categorical).alias("subject"), pl.all()).cast(REQUIRED)


def _projection(origin: Origin) -> Proj:
    """Azimuthal equidistant, which is as good at a pole or the date line as anywhere."""
    return Proj(proj="aeqd", lon_0=origin[0], lat_0=origin[1], R=EARTH_RADIUS_M)
