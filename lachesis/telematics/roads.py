"""Speed limits, from a layer of roads."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Lines in degrees. A road with no known limit is kept, so that its neighbour's is not put on it.
SPEED_LIMITS = pl.Schema({"limit_mps": pl.Float64(), "geometry": pl.Binary()})

REACH_M = 25.0
# GPS cannot choose between roads whose distances differ by less.
_TIE_M = 8.0
_ALONG_DEG = 40
_FIXES_AT_A_TIME = 50_000


class Roads:
    def __init__(self, roads: pl.DataFrame) -> None:
        import shapely

        lines, road = shapely.get_parts(shapely.from_wkb(roads["geometry"]), return_index=True)
        corners, line = shapely.get_coordinates(lines, return_index=True)
        joined = np.flatnonzero((line[1:] == line[:-1]) & np.diff(corners, axis=0).any(axis=1))
        self._segments = np.stack([corners[joined], corners[joined + 1]], axis=1)
        self._limits = roads["limit_mps"].fill_null(np.inf).to_numpy()[road[line[joined]]]
        self._tree = shapely.STRtree(shapely.linestrings(self._segments))

    def limits_at(self, lon: NDArray, lat: NDArray, travel: NDArray) -> NDArray:
        """The limit on the nearest road that runs the way of `travel` (east + north × 1j), or NaN.

        Of roads that are about as near, the highest limit counts, so that doubt accuses nobody.
        """
        limits = np.full(len(lon), np.nan)
        for first in range(0, len(lon) if len(self._limits) else 0, _FIXES_AT_A_TIME):
            rows = slice(first, first + _FIXES_AT_A_TIME)
            limits[rows] = self._matched(lon[rows], lat[rows], travel[rows])
        return limits

    def _matched(self, lon: NDArray, lat: NDArray, travel: NDArray) -> NDArray:
        import shapely

        from lachesis.geodesy import METRES_PER_DEGREE

        squeeze, north = np.cos(np.radians(lat)), REACH_M / METRES_PER_DEGREE
        east = north / np.maximum(squeeze, 0.01)
        fix, segment = self._tree.query(
            shapely.box(lon - east, lat - north, lon + east, lat + north)
        )
        corners = self._segments[segment]
        start, end = METRES_PER_DEGREE * (
            (corners[..., 0].T - lon[fix]) * squeeze[fix] + 1j * (corners[..., 1].T - lat[fix])
        )
        step = end - start
        away_m = abs(start + (-start / step).real.clip(0, 1) * step)
        aside = abs(np.sin(np.angle(step * travel[fix].conj())))
        away_m[(away_m > REACH_M) | (aside > np.sin(np.radians(_ALONG_DEG)))] = np.inf
        nearest_m, limits = np.full(len(lon), np.inf), np.zeros(len(lon))
        np.minimum.at(nearest_m, fix, away_m)
        tied = away_m < nearest_m[fix] + _TIE_M
        np.maximum.at(limits, fix[tied], self._limits[segment[tied]])
        return np.where((limits > 0) & np.isfinite(limits), limits, np.nan)
