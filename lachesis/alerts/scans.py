"""Passes over tracks that can stop after any fix and go on later, with the same result.

All that they remember of a subject is one `STATE`. Times are seconds since 1970.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numba import njit

from lachesis.geodesy import distance_m
from lachesis.tables.tracks import bounds

# Movement is judged once in each such distance, so fix rate and jitter at rest add nothing.
PACE_M = 250
HALT_RADIUS_M = 150
SHORTEST_HALT_S = 300
BLURRED_M = 200  # a fix that admits to a larger error only shows that its tracker works
# The sum is held to so many thresholds, or a long diversion would echo for hours.
CEILING = 1.5
# After so long without a pace, the sum starts again.
NIGHT_S = 6 * 3_600
# What is assumed of a tracker until its second fix.
FIRST_INTERVAL_S = 4 * 3_600

STATE = np.dtype(
    [
        (name, "<f8")
        for name in (
            *("fixes", "time", "lon", "lat", "interval_s"),
            *("pace_lon", "pace_lat", "halt_fixes", "halt_start", "halt_lon", "halt_lat"),
            *("stray_time", "stray_lon", "stray_lat", "sum", "sum_start", "sum_time"),
        )
    ]
)
# What `Stream.walk` says of each fix. `halt_start` is NaN unless the fix is part of a halt.
STEP = np.dtype(
    [
        ("is_pace", "?"),
        *((name, "<f8") for name in ("from_time", "from_lon", "from_lat", "interval_s")),
        *((name, "<f8") for name in ("halt_start", "halt_lon", "halt_lat")),
    ],
    align=True,
)


@dataclass(frozen=True)
class Stream:
    """Fixes that have yet to be scanned, and their subjects' states, which scanning changes."""

    fixes: pl.DataFrame  # with `track`, the place in `subjects`, and `unix_s`
    subjects: list[str]
    states: np.ndarray

    @classmethod
    def of(cls, tracks: pl.DataFrame, earlier: Mapping[str, bytes] | None = None) -> Self:
        """Keeps the fixes of arranged tracks that are later than any which the states have seen."""
        starts, blank = bounds(tracks), bytes(STATE.itemsize)
        subjects = tracks["subject"].gather(starts[:-1]).cast(pl.String).to_list()
        packed = bytearray().join((earlier or {}).get(each, blank) for each in subjects)
        states = np.frombuffer(packed, STATE)
        track = np.arange(len(subjects)).repeat(np.diff(starts))
        unix_s = tracks["time"].dt.epoch("us").to_numpy() / 1e6
        is_first_at_time = (np.diff(unix_s, prepend=np.nan) != 0) | (np.diff(track, prepend=-1) > 0)
        seen_until = np.where(states["fixes"] > 0, states["time"], -np.inf)
        fixes = tracks.with_columns(track=track, unix_s=unix_s)
        return cls(fixes.filter(is_first_at_time & (unix_s > seen_until[track])), subjects, states)

    def packed(self) -> dict[str, bytes]:
        return {name: each.tobytes() for name, each in zip(self.subjects, self.states, strict=True)}

    def walk(self) -> pl.DataFrame:
        """The fixes, with the columns of `STEP`."""
        fixes, steps = self.fixes, np.zeros(self.fixes.height, STEP)
        is_blurred = np.zeros(fixes.height, bool)
        if "accuracy_m" in fixes.columns:
            is_blurred = fixes["accuracy_m"].to_numpy() > BLURRED_M
        track, unix_s, lon, lat = _arrays(fixes, "track", "unix_s", "lon", "lat")
        _walk(self.states, track, unix_s, lon, lat, is_blurred, steps)
        columns = {name: steps[name] for name in STEP.names or ()}
        standard = fixes.select("subject", "time", "lon", "lat", "track", "unix_s")
        return standard.hstack(pl.DataFrame(columns, nan_to_null=True))

    def add_up(self, paces: pl.DataFrame, threshold: float = math.inf) -> pl.DataFrame:
        """Page's cumulative `sum` of the paces' `evidence`, and when it last rose from nothing."""
        track, unix_s, interval_s, evidence = _arrays(
            paces, "track", "unix_s", "interval_s", "evidence"
        )
        sums = _add_up(self.states, track, unix_s, interval_s, evidence, float(threshold))
        return paces.with_columns(sum=sums[0], sum_start=sums[1])


def _arrays(table: pl.DataFrame, *names: str) -> list[np.ndarray]:
    # Always writable, or numba would compile each kernel for every mixture.
    return [table[name].to_numpy(writable=True) for name in names]


@njit(cache=True, nogil=True)
def _walk(
    states: np.ndarray,
    track: np.ndarray,
    unix_s: np.ndarray,
    lon: np.ndarray,
    lat: np.ndarray,
    is_blurred: np.ndarray,
    steps: np.ndarray,
) -> None:
    for fix in range(len(track)):
        state, step, now, x, y = states[track[fix]], steps[fix], unix_s[fix], lon[fix], lat[fix]
        if not state.fixes:
            state.time, state.lon, state.lat, state.interval_s = math.nan, x, y, FIRST_INTERVAL_S
            state.pace_lon, state.pace_lat, state.stray_time = x, y, math.nan
        step.from_time, step.from_lon, step.from_lat = state.time, state.lon, state.lat
        step.interval_s, step.halt_start = state.interval_s, math.nan
        if state.fixes:  # a running geometric mean, which a night's gap hardly moves
            ratio = (now - state.time) / state.interval_s
            state.interval_s *= ratio ** (1 / min(state.fixes, 16.0))
        state.fixes += 1
        state.time = now
        if is_blurred[fix]:
            continue
        state.lon, state.lat = x, y

        if distance_m(state.pace_lon, state.pace_lat, x, y) >= PACE_M:
            step.is_pace, state.pace_lon, state.pace_lat = True, x, y

        if state.halt_fixes and distance_m(state.halt_lon, state.halt_lat, x, y) > HALT_RADIUS_M:
            if math.isnan(state.stray_time):  # One bad fix ends no halt.
                state.stray_time, state.stray_lon, state.stray_lat = now, x, y
                continue
            state.halt_start = state.stray_time
            state.halt_lon, state.halt_lat = state.stray_lon, state.stray_lat
            state.halt_fixes = distance_m(state.halt_lon, state.halt_lat, x, y) <= HALT_RADIUS_M
        if not state.halt_fixes:
            state.halt_start, state.halt_lon, state.halt_lat = now, x, y
        state.stray_time = math.nan
        state.halt_fixes += 1
        state.halt_lon += ((x - state.halt_lon + 180) % 360 - 180) / state.halt_fixes
        state.halt_lat += (y - state.halt_lat) / state.halt_fixes
        step.halt_start = state.halt_start
        step.halt_lon, step.halt_lat = state.halt_lon, state.halt_lat


@njit(cache=True, nogil=True)
def _add_up(
    states: np.ndarray,
    track: np.ndarray,
    unix_s: np.ndarray,
    interval_s: np.ndarray,
    evidence: np.ndarray,
    threshold: float,
) -> np.ndarray:
    sums = np.empty((2, len(track)))
    for pace in range(len(track)):
        state, now = states[track[pace]], unix_s[pace]
        if now - state.sum_time > max(NIGHT_S, 10 * interval_s[pace]):
            state.sum = 0
        state.sum_time = now
        if not state.sum:
            state.sum_start = now
        state.sum = min(max(state.sum + evidence[pace], 0.0), CEILING * threshold)
        sums[0, pace], sums[1, pace] = state.sum, state.sum_start
    return sums


def halts_of(steps: pl.DataFrame) -> pl.DataFrame:
    """The halts among steps that lasted long enough to make their places known, with `end`."""
    halting = steps.filter(pl.col("unix_s") - pl.col("halt_start") >= SHORTEST_HALT_S)
    return halting.unique(["track", "halt_start"], keep="last", maintain_order=True).select(
        lon=(pl.col("halt_lon") + 180) % 360 - 180,
        lat="halt_lat",
        end="time",
        duration_s=pl.col("unix_s") - pl.col("halt_start"),
    )
