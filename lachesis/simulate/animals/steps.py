"""A track as steps and turns at a steady interval."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from lachesis.simulate.plane import Floats, Positions, middle_of, to_plane

# A step may take this share of the interval more or less, and still be on schedule.
SLACK = 0.25


@dataclass(frozen=True)
class Steps:
    """Step k leads from position k to the next. What was not seen on schedule is NaN."""

    rows: NDArray[np.int64]  # of the fixes that were kept
    positions: Positions
    lengths_m: Floats
    turns_deg: Floats  # onto each step, from the one before

    @classmethod
    def of(cls, track: pl.DataFrame, interval_s: float, recorded_s: float) -> Self:
        """Thin one subject's fixes, which come about every `recorded_s`, to `interval_s`."""
        seconds = track["time"].to_physical().to_numpy() / 1e6
        rows = _thinned(seconds, interval_s - SLACK * recorded_s)
        lon, lat = track["lon"].to_numpy()[rows], track["lat"].to_numpy()[rows]
        positions = to_plane(lon, lat, middle_of(lon, lat))
        on_schedule = np.diff(seconds[rows]) <= (1 + SLACK) * interval_s
        steps = np.where(on_schedule, np.diff(positions), np.nan)
        turns = np.concatenate([[np.nan], steps[1:] * steps[:-1].conj()])[: len(steps)]
        turns_deg = np.where(turns == 0, np.nan, abs(np.angle(turns, deg=True)))
        return cls(rows, positions, abs(steps), turns_deg)


@njit(cache=True, nogil=True)
def _thinned(seconds: Floats, least_s: float) -> NDArray[np.int64]:
    rows, count = np.zeros(len(seconds), np.int64), 1
    for fix in range(1, len(seconds)):
        if seconds[fix] - seconds[rows[count - 1]] >= least_s:
            rows[count] = fix
            count += 1
    return rows[:count]
