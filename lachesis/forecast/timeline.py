"""Tracks as arrays on one clock, in which to look back and ahead from any fix.

Displacements are complex metres, east + north × 1j, on the plane that touches the first position.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.tables.fixes import TIME, VOUCHED
from lachesis.tables.tracks import bounds

Rows = NDArray[np.int64]
Floats = NDArray[np.float64]
Offsets = NDArray[np.complex128]
Mask = NDArray[np.bool_]

SENSED = ("speed_mps", "heading_deg", "occupied")
# On the clock, subjects follow each other this far apart, which is farther than anything looks.
BREAK_MS = 1_000 * 86_400_000


def usable(tracks: pl.DataFrame) -> pl.DataFrame:
    """Leave out what a file or a person has flagged. Cleaning is not used: it looks ahead."""
    if "flag" not in tracks.columns:
        return tracks
    vouched = pl.col(VOUCHED).fill_null(False) if VOUCHED in tracks.columns else pl.lit(False)
    return tracks.filter(pl.col("flag").is_null() | vouched)


def in_random_order(tracks: pl.DataFrame) -> pl.DataFrame:
    """Shuffle whole subjects, by a seed that their names have no part in."""
    if len(starts := bounds(tracks)) <= 2:
        return tracks
    firsts = tracks.select("time", "lon", "lat")[starts[:-1]].with_columns(size=np.diff(starts))
    order = firsts.select(pl.arg_sort_by(firsts.columns)).to_series().to_numpy()
    order = np.random.default_rng(0).permutation(order)
    return tracks[np.concatenate([np.arange(starts[at], starts[at + 1]) for at in order.tolist()])]


@dataclass(frozen=True)
class Timeline:
    subjects: list[str]
    track: Rows  # each fix's place in `subjects`
    unix_ms: Rows
    clock_ms: Rows
    lon: Floats
    lat: Floats
    # NaN where they were not recorded.
    speed_mps: Floats
    heading_deg: Floats
    occupied: Floats

    @classmethod
    def of(cls, tracks: pl.DataFrame) -> Self:
        """Each subject's rows must be together, and in time order."""
        starts = bounds(tracks)
        unix_ms = tracks["time"].cast(TIME).to_physical().to_numpy() // 1000
        gaps_ms = np.minimum(np.diff(unix_ms, prepend=0), BREAK_MS)
        gaps_ms[starts[:-1]] = BREAK_MS
        absent = np.full(tracks.height, np.nan)
        return cls(
            tracks["subject"].gather(starts[:-1]).cast(pl.String).to_list(),
            np.repeat(np.arange(len(starts) - 1), np.diff(starts)),
            unix_ms,
            np.cumsum(gaps_ms),
            *(
                tracks[name].cast(pl.Float64).to_numpy() if name in tracks.columns else absent
                for name in ("lon", "lat", *SENSED)
            ),
        )

    def __len__(self) -> int:
        return len(self.track)

    def seconds(self, start: Rows, end: Rows) -> Floats:
        return (self.clock_ms[end] - self.clock_ms[start]) / 1000

    def offsets(self, start: Rows, end: Rows) -> Offsets:
        east = _wrapped(self.lon[end] - self.lon[start]) * _shrinkage(self.lat[start])
        return _in_metres(east, self.lat[end] - self.lat[start])

    def positions(self, rows: Rows, lon: float, lat: float) -> Offsets:
        """Fixes on one flat map, about a place."""
        east = _wrapped(self.lon[rows] - lon) * _shrinkage(np.array(lat))
        return _in_metres(east, self.lat[rows] - lat)

    def moved(self, start: Rows, offsets: Offsets) -> tuple[Floats, Floats]:
        """The longitudes and latitudes at these offsets from fixes."""
        degrees = offsets / METRES_PER_DEGREE
        lon = _wrapped(self.lon[start] + degrees.real / _shrinkage(self.lat[start]))
        return lon.round(7), (self.lat[start] + degrees.imag).clip(-90, 90).round(7)

    def earlier(self, rows: Rows, least_s: float, most_s: float) -> Rows:
        """The latest fix that is between so many seconds before each, or else that fix itself."""
        least_ms = max(round(least_s * 1000), 1)
        found = np.searchsorted(self.clock_ms, self.clock_ms[rows] - least_ms, "right") - 1
        return np.where((found >= 0) & (self.seconds(found, rows) <= most_s), found, rows)

    def nearest(self, rows: Rows, lead_s: float) -> Rows:
        """The fix nearest to `lead_s` after each, or before if that is negative.

        It is the fix itself only at the timeline's end, so check how far off it is.
        """
        now_ms = self.clock_ms[rows]
        due_ms = now_ms + round(lead_s * 1000)
        after = np.searchsorted(self.clock_ms, due_ms).clip(max=len(self) - 1)
        before = (after - 1).clip(min=0)
        after_ms, before_ms = self.clock_ms[after], self.clock_ms[before]
        if lead_s < 0:
            return np.where(
                (after_ms < now_ms) & (after_ms - due_ms < due_ms - before_ms), after, before
            )
        return np.where(
            (before_ms > now_ms) & (due_ms - before_ms <= after_ms - due_ms), before, after
        )

    def speeds_mps(self, start: Rows, end: Rows) -> Floats:
        return np.abs(self.offsets(start, end)) / np.maximum(self.seconds(start, end), 1e-3)


def _in_metres(east_deg: Floats, north_deg: Floats) -> Offsets:
    return np.asarray((east_deg + 1j * north_deg) * METRES_PER_DEGREE)


def _wrapped(degrees: Floats) -> Floats:
    return degrees - 360 * np.rint(degrees / 360)


def _shrinkage(lat: Floats) -> Floats:
    return np.maximum(np.cos(np.radians(lat)), 1e-6)
