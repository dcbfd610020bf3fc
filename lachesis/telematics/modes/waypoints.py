"""Fixes thinned to a few seconds apart, and the steps between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from lachesis.places.geometry import arcs_m, in_space, near_lon
from lachesis.tables.tracks import bounds
from lachesis.telematics.modes.tables import WAYPOINTS

# Over less time than this, a step is mostly the error of its two fixes. Thinning also makes one
# logger's tracks look like another's.
SPACING_US = 5_000_000
# A longer step is a silence: how far it went is known, but not how.
SILENCE_S = 90
_FOREVER_US, _UNEVEN_US = 1 << 60, 100_000


def thin(fixes: pl.DataFrame) -> pl.DataFrame:
    """The first fix in every few seconds, and the last before each silence."""
    if fixes.is_empty():
        return WAYPOINTS.to_frame()
    times = fixes["time"].to_physical().to_numpy()
    waits = np.diff(times, append=0)
    waits[bounds(fixes)[1:] - 1] = _FOREVER_US
    closes = waits > SILENCE_S * 1_000_000
    opens = np.roll(closes, 1) | (np.diff(times // SPACING_US, prepend=0) != 0)
    rows = np.flatnonzero(opens | (closes & (np.roll(waits, 1) > 0)))
    lon, lat = _steadied(fixes["lon"].to_numpy(), fixes["lat"].to_numpy(), waits, rows)
    return fixes.select("subject", "time")[rows].with_columns(lon=lon, lat=lat).cast(WAYPOINTS)


def _steadied(
    lon: np.ndarray, lat: np.ndarray, waits: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each of these fixes, averaged with the pairs around it that thinning drops."""
    east, north, count = lon[rows], lat[rows], np.ones(len(rows))
    before = after = np.zeros(len(rows), np.int64)
    for reach in (1, 2):
        earlier, later = (rows - reach) % len(lon), (rows + reach) % len(lon)
        before, after = before + waits[earlier], after + waits[later - 1]
        even = (after <= SPACING_US / 2) & (np.abs(after - before) <= _UNEVEN_US)
        east += even * (near_lon(lon[earlier], lon[rows]) + near_lon(lon[later], lon[rows]))
        north += even * (lat[earlier] + lat[later])
        count += 2 * even
    return near_lon(east / count, 0), north / count


@dataclass(frozen=True)
class Steps:
    """The step from each waypoint to the next. That from a subject's last has no length."""

    waypoints: pl.DataFrame

    @cached_property
    def points(self) -> np.ndarray:
        return in_space(self.waypoints["lon"].to_numpy(), self.waypoints["lat"].to_numpy())

    @cached_property
    def following(self) -> np.ndarray:
        rows = np.arange(1, self.waypoints.height + 1)
        rows[bounds(self.waypoints)[1:] - 1] -= 1
        return rows

    @cached_property
    def seconds(self) -> np.ndarray:
        times = self.waypoints["time"].to_physical().to_numpy()
        return (times[self.following] - times) / 1e6

    @cached_property
    def metres(self) -> np.ndarray:
        return arcs_m(self.points, self.points[self.following])

    def speeds(self, reach_s: float = 0) -> np.ndarray:
        """In a straight line, from `reach_s` before each step to as long after it."""
        ends = (self.seconds == 0) | (self.seconds > SILENCE_S)
        # A clock that no reach can cross from one subject, or one side of a silence, to the next.
        ticks = np.where(ends, 2 * SILENCE_S, self.seconds)
        clock = np.cumsum(ticks) - ticks
        rows = np.arange(len(clock))
        first = np.where(ends, rows, np.searchsorted(clock, clock - reach_s - 1e-4))
        last = np.searchsorted(clock, clock[self.following] + reach_s + 1e-4, "right") - 1
        last = np.where(ends, self.following, last)
        seconds = np.where(ends, self.seconds, clock[last] - clock[first])
        return arcs_m(self.points[first], self.points[last]) / np.maximum(seconds, 1)
