"""Signs that a ride which passes for a drive may have been by train."""

import math

import numpy as np
import polars as pl

from lachesis.places.geometry import in_space
from lachesis.tables.labels import label_of
from lachesis.telematics.series import Array, seconds_of

# What `train_sign` may be: a leg's mode, a speed that few cars hold, or a line like a railway's.
MODE, SPEED, LINE = "mode", "speed", "line"

_EXPRESS_MPS, _EXPRESS_MINUTES = 45, 5
_LEAST_M, _LEAST_MPS = 10_000, 18
# Streets lead to and from a fast road, and they turn corners, which rails cannot.
_CHORD_M, _CORNER_DEG = 150, 50


def is_far_enough(path: pl.DataFrame) -> bool:
    """To show any sign."""
    return path.height > 1 and np.linalg.norm(np.ptp(_points(path), axis=0)).item() >= _LEAST_M


def sign_in(path: pl.DataFrame) -> str | None:
    """`SPEED` or `LINE`, if the fixes of one ride show either."""
    if not is_far_enough(path):
        return None
    points = _points(path)
    speeds = _speeds_by_minute(points, seconds_of(path["time"]))
    if (np.convolve(speeds > _EXPRESS_MPS, np.ones(_EXPRESS_MINUTES)) == _EXPRESS_MINUTES).any():
        return SPEED
    # A stopping train is slow on the whole, and fast only between its stations.
    is_fast = np.quantile(speeds, 0.75) >= _LEAST_MPS
    return LINE if is_fast and not _turns_a_corner(points) else None


def with_signs_in_legs(drives: pl.DataFrame, legs: pl.DataFrame) -> pl.DataFrame:
    """A leg's mode is a sign of a train too, and a leg labelled as by car ends all doubt."""
    trains, cars = legs.filter(mode="train"), legs.filter(mode="car", source="label")
    holders = label_of(trains.filter(pl.col("distance_m") >= _LEAST_M), drives).drop_nulls()
    holds_one = pl.int_range(pl.len()).is_in(holders.implode())
    return drives.with_columns(
        train_sign=pl.when(holds_one | label_of(drives, trains).is_not_null())
        .then(pl.lit(MODE))
        .when(label_of(drives, cars).is_null())
        .then("train_sign")
    )


def _points(path: pl.DataFrame) -> Array:
    return in_space(*(np.array(path[name], float) for name in ("lon", "lat")))


def _speeds_by_minute(points: Array, seconds: Array) -> Array:
    minutes = np.linspace(seconds[0], seconds[-1], int(seconds[-1] - seconds[0]) // 60 + 2)
    steps = np.diff([np.interp(minutes, seconds, axis) for axis in points.T])
    return np.linalg.norm(steps, axis=0) / np.diff(minutes)


def _turns_a_corner(points: Array) -> bool:
    """Between fixes that are well apart, so that the jitter of a halt makes none."""
    first, *rest = points.tolist()
    apart = [first]
    for point in rest:
        if math.dist(point, apart[-1]) >= _CHORD_M:
            apart.append(point)
    chords = np.diff(apart, axis=0)
    ways = chords / np.linalg.norm(chords, axis=1, keepdims=True)
    return bool(((ways[1:] * ways[:-1]).sum(axis=1) < math.cos(math.radians(_CORNER_DEG))).any())
