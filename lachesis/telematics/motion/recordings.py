"""Cuts sensor samples into recordings, and evens out their rate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from scipy.constants import g

from lachesis.telematics.motion.gps import DENSE_S
from lachesis.telematics.series import (
    RATE_HZ,
    SLAB_ROWS,
    Array,
    during,
    lengths,
    seconds_of,
    spans_of,
)

MAX_GAP_S = 5.0
# A longer recording is taken in pieces, which bounds memory.
MAX_PIECE_S = 7_200


@dataclass(frozen=True)
class Recording:
    """A row for each step of `RATE_HZ`, in the phone's own axes."""

    seconds: Array
    force: Array
    spin: Array | None  # None with no gyroscope
    jolt: Array  # the farthest that any sample's strength was from gravity's
    speed: Array | None  # where one was logged with no positions

    def __len__(self) -> int:
        return len(self.seconds)

    def __getitem__(self, rows: slice) -> Self:
        return replace(
            self, **{name: each[rows] for name, each in vars(self).items() if each is not None}
        )


def recordings(samples: pl.DataFrame) -> Iterator[Recording]:
    """One subject's recordings. Their steps fall on whole tenths of a second."""
    times = (seconds_of(slab["time"]) for slab in samples.iter_slices(SLAB_ROWS))
    for start_s, end_s in spans_of(times, MAX_GAP_S):
        first, last = round(start_s * RATE_HZ), round(end_s * RATE_HZ)
        pieces = (last - first) // (MAX_PIECE_S * RATE_HZ) + 1
        for start, end in pairwise(np.linspace(first, last + 1, pieces + 1).astype(np.int64)):
            steps = np.arange(start, end) / RATE_HZ
            around = max(steps[0] - MAX_GAP_S, start_s), min(steps[-1] + MAX_GAP_S, end_s)
            yield from _evenly(during(samples, *around), steps)


def _evenly(samples: pl.DataFrame, steps: Array) -> Iterator[Recording]:
    seconds = seconds_of(samples["time"])
    force, spin = (
        samples.select(names).to_numpy().astype(float)
        for names in (("ax", "ay", "az"), ("gx", "gy", "gz"))
    )
    felt, spun = np.isfinite(force).all(axis=1), np.isfinite(spin).all(axis=1)
    if felt.sum() < 2:
        return
    off_gravity = np.abs(lengths(force[felt]) - g)
    jolt = np.interp(steps, seconds[felt], off_gravity)
    step_of = np.round((seconds[felt] - steps[0]) * RATE_HZ).astype(int)
    inside = (step_of >= 0) & (step_of < len(steps))
    np.maximum.at(jolt, step_of[inside], off_gravity[inside])
    has_gyroscope = spun.mean() > 0.5 and spin[spun].any()
    speed = samples["speed_mps"].to_numpy()
    logged = np.flatnonzero(speed >= 0)
    has_speed = len(logged) * DENSE_S > steps[-1] - steps[0]
    yield Recording(
        steps,
        _step_means(force[felt], seconds[felt], steps),
        _step_means(spin[spun], seconds[spun], steps) if has_gyroscope else None,
        jolt,
        np.interp(steps, seconds[logged], speed[logged]) if has_speed else None,
    )


def _step_means(values: Array, seconds: Array, steps: Array) -> Array:
    """Averaging over each step keeps an engine's vibration from passing as slow motion."""
    edges = np.append(steps, steps[-1] + 1 / RATE_HZ) - 0.5 / RATE_HZ
    knots = np.sort(np.concatenate([seconds, edges]), kind="stable")
    widths, at_edges = np.diff(knots), knots.searchsorted(edges)
    means = np.empty((len(steps), values.shape[1]))
    for axis, column in enumerate(values.T):
        heights = np.interp(knots, seconds, column)
        areas = np.append(0, ((heights[1:] + heights[:-1]) / 2 * widths).cumsum())
        means[:, axis] = np.diff(areas[at_edges]) / np.diff(edges)
    return means
