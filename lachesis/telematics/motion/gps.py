"""What GPS alone says of a vehicle's motion."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.places.geometry import near_lon
from lachesis.telematics.series import Array, seconds_of, slope, smoothed

# Fixes farther apart than the first say nothing of acceleration; than the second, of speed.
DENSE_S, SPARSE_S = 5.5, 150
# More than this, 250 km/h, is taken for a jump in position.
FASTEST_MPS = 70
# Below the first speed a heading is noise. From the second it is trusted in full.
_HEADING_MPS = (1.0, 2.5)


@dataclass(frozen=True)
class Course:
    """One subject's motion at its fixes, or at other times. What GPS cannot tell is NaN."""

    seconds: Array
    speed: Array
    longitudinal: Array
    yaw_rate: Array
    interval_s: Array

    @classmethod
    def of(cls, fixes: pl.DataFrame) -> Self:
        """From the differences between each fix and its two neighbours, with no smoothing."""
        fixes = _about_once_a_second(fixes)
        seconds = seconds_of(fixes["time"])
        if len(seconds) < 2:
            return cls(*np.empty((5, 0)))
        lon, lat = fixes["lon"].to_numpy(), fixes["lat"].to_numpy()
        east = near_lon(np.diff(lon), 0) * np.cos(np.radians(lat[1:]))
        steps_s = np.diff(seconds)
        velocity = (east + 1j * np.diff(lat)) * METRES_PER_DEGREE / steps_s
        velocity[abs(velocity) > FASTEST_MPS] = np.nan
        before, after = _sides(np.where(steps_s <= DENSE_S, velocity, np.nan))
        interval_s = np.add(*_sides(steps_s)) / 2
        longitudinal = (abs(after) - abs(before)) / interval_s
        trust = np.interp(np.minimum(abs(before), abs(after)), _HEADING_MPS, (0, 1))
        yaw_rate = trust * np.angle(after * before.conj()) / interval_s

        speed = _mean_of_known(*_sides(np.where(steps_s <= SPARSE_S, abs(velocity), np.nan)))
        if (reported := _reported_speed(fixes, speed)) is not None:
            change = np.add(*_sides(np.where(steps_s <= DENSE_S, np.diff(reported), np.nan)))
            longitudinal = np.where(np.isnan(change), longitudinal, change / (2 * interval_s))
            speed = np.where(np.isnan(reported), speed, reported)
        return cls(seconds, speed, longitudinal, yaw_rate, interval_s)

    @classmethod
    def of_speeds(cls, seconds: Array, speed: Array) -> Self:
        """From speeds with no positions, at `RATE_HZ`. Each may be held for a second or so."""
        speed = smoothed(speed, 1)
        unknown = np.full(len(speed), np.nan)
        return cls(seconds, speed, smoothed(slope(speed), 1), unknown, np.ones(len(speed)))

    def at(self, seconds: Array) -> Self:
        """The same motion at other times, which are sorted."""
        if not (len(self.seconds) and len(seconds)):
            return type(self)(seconds, *np.full((4, len(seconds)), np.nan))
        first, last = self.seconds.searchsorted(seconds[[0, -1]])
        near = slice(max(first - 1, 0), last + 1)
        known = self.seconds[near]
        gaps_s = np.diff(known, prepend=-np.inf, append=np.inf)[known.searchsorted(seconds)]
        at_fix = np.isin(seconds, known)

        def between(values: Array) -> Array:
            found = np.interp(seconds, known, values[near])
            return np.where(at_fix | (gaps_s <= SPARSE_S), found, np.nan)

        signals = (self.speed, self.longitudinal, self.yaw_rate, self.interval_s)
        return type(self)(seconds, *map(between, signals))

    @property
    def dense(self) -> Array:
        return np.isfinite(self.longitudinal)

    @property
    def acceleration(self) -> Array:
        """Forward + left × 1j, and 0 where it is not known."""
        return np.nan_to_num(self.longitudinal) + 1j * np.nan_to_num(self.speed * self.yaw_rate)


def positions_at(fixes: pl.DataFrame, seconds: Array) -> tuple[Array, Array]:
    """Longitudes and latitudes between one subject's fixes, or NaN with none near in time."""
    if fixes.is_empty():
        return np.full(len(seconds), np.nan), np.full(len(seconds), np.nan)
    known = seconds_of(fixes["time"])
    after = known.searchsorted(seconds).clip(max=len(known) - 1)
    before = (after - 1).clip(min=0)
    gaps_s = known[after] - known[before]
    share = ((seconds - known[before]) / np.maximum(gaps_s, 1e-6)).clip(0, 1)
    share = np.where(gaps_s <= SPARSE_S, share, share.round())
    share[np.minimum(abs(seconds - known[before]), abs(seconds - known[after])) > SPARSE_S] = np.nan
    lon, lat = fixes["lon"].to_numpy(), fixes["lat"].to_numpy()
    east = near_lon(lon[after] - lon[before], 0)
    return near_lon(lon[before] + share * east, 0), lat[before] + share * (lat[after] - lat[before])


def _about_once_a_second(fixes: pl.DataFrame) -> pl.DataFrame:
    """Loggers repeat their last fix on every row of a faster sensor."""
    micros = fixes["time"].to_physical().to_numpy()
    if not (hurried := np.diff(micros) < 600_000).any():
        return fixes
    return fixes.filter(np.append(True, ~hurried | (np.diff(micros // 1_000_000) > 0)))


def _sides(steps: Array) -> tuple[Array, Array]:
    """For each fix, the step that reaches it and the step that leaves it."""
    return np.append(np.nan, steps), np.append(steps, np.nan)


def _mean_of_known(one: Array, other: Array) -> Array:
    return (np.fmin(one, other) + np.fmax(one, other)) / 2


def _reported_speed(fixes: pl.DataFrame, travelled: Array) -> Array | None:
    """A receiver measures speed better than position, but some files hold only zeros for it."""
    if "speed_mps" not in fixes:
        return None
    reported = fixes["speed_mps"].to_numpy()
    reported = np.where((reported >= 0) & (reported <= FASTEST_MPS), reported, np.nan)
    moving = np.isfinite(reported) & (travelled > 5)
    agrees = not moving.any() or 0.6 < np.median(reported[moving] / travelled[moving]) < 1.5
    return reported if agrees else None
