"""Signals at one even rate, and the short windows into which they are cut."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from lachesis.tables.tracks import bounds

RATE_HZ = 25
SAMPLE_US = 1_000_000 // RATE_HZ
MAX_GAP_US = 3_000_000
PHONE_CHANNELS = ("ax", "ay", "az", "gx", "gy", "gz")


@dataclass(frozen=True)
class Burst:
    """A subject's samples with no gap among them, at `RATE_HZ`."""

    subject: str
    start_us: int
    signals: np.ndarray  # samples by channels
    recorded_hz: float

    def times_us(self, rows: np.ndarray) -> np.ndarray:
        return self.start_us + rows * SAMPLE_US


def bursts(samples: pl.DataFrame, channels: tuple[str, ...] = PHONE_CHANNELS) -> Iterator[Burst]:
    """Resample a table of sensors' samples. A channel that was not recorded is NaN."""
    if samples.is_empty():
        return
    times = samples["time"].to_physical().to_numpy()
    cuts = np.union1d(bounds(samples), np.flatnonzero(np.diff(times) > MAX_GAP_US) + 1)
    for first, end in pairwise(cuts.tolist()):
        elapsed = (times[first:end] - times[first]) / SAMPLE_US
        signals = np.empty((int(elapsed[-1]) + 1, len(channels)), np.float32)
        for column, name in enumerate(channels):
            signals[:, column] = _evenly(elapsed, samples[name][first:end].to_numpy())
        recorded_hz = RATE_HZ * (end - first) / len(signals)
        yield Burst(str(samples["subject"][first]), int(times[first]), signals, recorded_hz)


def _evenly(elapsed: np.ndarray, values: np.ndarray) -> np.ndarray | float:
    grid = np.arange(int(elapsed[-1]) + 1)
    if not (known := np.isfinite(values)).all():
        elapsed, values = elapsed[known], values[known]
    if not len(values):
        return np.nan
    # Faster recordings are averaged first, or their vibration would pass for slow motion.
    if (factor := round(len(values) / len(grid))) > 1:
        mean = np.full(factor, 1 / factor)
        elapsed, values = np.convolve(elapsed, mean, "valid"), np.convolve(values, mean, "valid")
    return np.interp(grid, elapsed, values)


def windows(signals: np.ndarray, size: int, hop: int) -> np.ndarray:
    """Windows by channels by samples: one centred on each `hop` samples, mirrored at the ends."""
    count = -(-len(signals) // hop)
    before = (size - hop) // 2
    after = (count - 1) * hop + size - before - len(signals)
    padded = np.pad(signals, ((before, after), (0, 0)), "reflect")
    return sliding_window_view(padded, size, axis=0)[::hop]
