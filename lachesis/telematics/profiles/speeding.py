"""Compares a drive's speeds with the limits of its roads, or with a set one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.ndimage import minimum_filter1d

from lachesis.places.geometry import near_lon
from lachesis.telematics.motion.gps import DENSE_S, SPARSE_S, Course, positions_at
from lachesis.telematics.roads import Roads
from lachesis.telematics.series import Array, runs, seconds_of

# A shorter spell may be one bad fix, or the wrong road.
LEAST_S = 10


@dataclass(frozen=True)
class Limits:
    roads: Roads | None
    elsewhere_mps: float | None
    margin_mps: float


class Spell(NamedTuple):
    start: float
    end: float
    lon: float
    lat: float
    top_speed_mps: float
    limit_mps: float


class Speeds(NamedTuple):
    top_speed_mps: float | None
    limit_known_s: float
    spells: list[Spell]


def speeds_of(fixes: pl.DataFrame, motion: pl.DataFrame, limits: Limits) -> Speeds:
    """From one drive's fixes or, with none, from the speeds that its sensors logged."""
    course = Course.of(fixes)
    seconds, speed = course.seconds, course.speed
    if not len(seconds):
        seconds, speed = seconds_of(motion["time"]), motion["speed_mps"].to_numpy()
    seconds, speed = seconds[np.isfinite(speed)], speed[np.isfinite(speed)]
    if len(seconds) < 2:
        return Speeds(None, 0, [])
    held = np.minimum(speed[1:], speed[:-1])
    # A jump in position raises the speed at two or three fixes in a row, but not for long.
    dense = np.median(np.diff(seconds)) <= DENSE_S
    top_mps = float((minimum_filter1d(held, 4) if dense else held).max())
    if limits.roads is None and limits.elsewhere_mps is None:
        return Speeds(top_mps, 0, [])
    lon, lat = positions_at(fixes, seconds)
    limit = _limits_at(lon, lat, limits)
    limit = np.maximum(limit[1:], limit[:-1])
    limit[np.diff(seconds) > SPARSE_S] = np.nan
    spells = []
    for steps in runs(held > limit + limits.margin_mps):
        if seconds[steps.stop] - seconds[steps.start] >= LEAST_S:
            top = steps.start + int(np.argmax((held - limit)[steps]))
            span = seconds[steps.start], seconds[steps.stop]
            spells.append(Spell(*span, lon[top], lat[top], float(held[top]), limit[top]))
    return Speeds(top_mps, float(np.diff(seconds)[np.isfinite(limit)].sum()), spells)


def _limits_at(lon: Array, lat: Array, limits: Limits) -> Array:
    found = np.full(len(lon), np.nan)
    if limits.roads is not None and np.isfinite(lon).all():
        east = np.gradient(near_lon(lon, lon[0])) * np.cos(np.radians(lat))
        found = limits.roads.limits_at(lon, lat, east + 1j * np.gradient(lat))
    return np.where(np.isnan(found), limits.elsewhere_mps or np.nan, found)
