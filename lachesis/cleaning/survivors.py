"""The fixes that no rule has flagged yet, as the arrays that the rules scan."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from lachesis.geodesy import EARTH_RADIUS_M, distance_m

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

MINUTE_S = 60.0
HOUR_S = 60 * MINUTE_S
DAY_S = 24 * HOUR_S
FLAT_DEG = 0.05  # over less than this, the ground is as good as flat


class Survivors(NamedTuple):
    row: Indices  # in the table
    time_s: Floats
    lon: Floats
    lat: Floats
    step_m: Floats  # from the survivor before; NaN at a subject's first
    bounds: Indices  # where each subject starts, then the length

    @classmethod
    def of(
        cls, time_us: Indices, lon: Floats, lat: Floats, bounds: Indices, flagged: Mask
    ) -> "Survivors":
        """Copy out the unflagged rows of the subjects within `bounds`."""
        first, end = bounds[0], bounds[-1]
        rows = slice(first, end)
        every = cls(
            np.arange(first, end),
            time_us[rows] / 1e6,
            lon[rows].copy(),
            lat[rows].copy(),
            np.empty(end - first),
            bounds - first,
        )
        _measure_steps(every)
        return every.without(np.flatnonzero(flagged[rows]))

    def without(self, dropped: Indices) -> "Survivors":
        """Close the ranks. This reuses the arrays, so `self` is spent."""
        if not len(dropped):
            return self
        columns: tuple[np.ndarray, ...] = self.row, self.time_s, self.lon, self.lat, self.step_m
        for column in columns:
            _close_up(column.view(np.int64), dropped)
        count = len(self.row) - len(dropped)
        row, time_s, lon, lat, step_m = (column[:count] for column in columns)
        bounds = self.bounds - np.searchsorted(dropped, self.bounds)
        seams = dropped - np.arange(len(dropped))
        seams = seams[(seams > 0) & (seams < count)]
        step_m[seams] = self.between_m(seams - 1, seams)
        step_m[bounds[bounds < count]] = np.nan
        return Survivors(row, time_s, lon, lat, step_m, bounds)

    def between_m(self, a: Indices, b: Indices) -> Floats:
        return _distances_m(self.lon, self.lat, a, b)

    def around_m(self, origin: int, others: slice) -> Floats:
        fixes = np.r_[others]
        return self.between_m(np.full_like(fixes, origin), fixes)

    def subjects_at(self, fixes: Indices) -> Indices:
        return np.searchsorted(self.bounds, fixes, side="right") - 1

    def track(self, subject: int | np.integer) -> slice:
        return slice(self.bounds[subject], self.bounds[subject + 1])


@njit(cache=True, nogil=True, forceinline=True)
def apart_m(lon: Floats, lat: Floats, a: int, b: int) -> float:
    """The great-circle distance to within 20 cm, with no trigonometry for a short step."""
    east, north = lon[b] - lon[a], lat[b] - lat[a]
    if abs(east) > FLAT_DEG or abs(north) > FLAT_DEG:
        return distance_m(lon[a], lat[a], lon[b], lat[b])
    square = math.radians((lat[a] + lat[b]) * 0.5) ** 2
    cosine = 1 + square * (-1 / 2 + square * (1 / 24 + square * (-1 / 720 + square * (1 / 40320))))
    return EARTH_RADIUS_M * math.radians(math.sqrt((east * cosine) ** 2 + north**2))


@njit(cache=True, nogil=True)
def _distances_m(lon: Floats, lat: Floats, a: Indices, b: Indices) -> Floats:
    distances = np.empty(len(a))
    for i in range(len(a)):
        distances[i] = apart_m(lon, lat, a[i], b[i])
    return distances


@njit(cache=True, nogil=True)
def _measure_steps(fixes: Survivors) -> None:
    _, _, lon, lat, step_m, bounds = fixes
    for fix in range(1, len(lon)):
        step_m[fix] = apart_m(lon, lat, fix - 1, fix)
    for start in bounds[:-1]:
        step_m[start] = np.nan


@njit(cache=True, nogil=True)
def _close_up(column: Indices, dropped: Indices) -> None:
    for gone in range(len(dropped)):
        end = dropped[gone + 1] if gone + 1 < len(dropped) else len(column)
        source, target = column[dropped[gone] + 1 : end], column[dropped[gone] - gone :]
        for i in range(len(source)):
            target[i] = source[i]
