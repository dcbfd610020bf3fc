"""Recordings as numbered steps, from which sequences are gathered only when they are needed."""

from collections.abc import Sequence

import numpy as np

from lachesis.telematics.sequences.describing import rotate, statistics, with_upright_channels
from lachesis.telematics.sequences.task import UNLABELLED, Recording, Task, at_steps
from lachesis.telematics.sequences.windows import windows


class Windowed:
    def __init__(self, recordings: Sequence[Recording], task: Task) -> None:
        self.task = task
        self.windows = [
            windows(with_upright_channels(each.signals, task.vectors), task.window, task.hop)
            for each in recordings
        ]
        self.starts = np.cumsum([0, *map(len, self.windows)])
        self.labels = np.concatenate([at_steps(each.labels, task.hop) for each in recordings])
        known = [each.vehicle for each in recordings if each.vehicle is not None and task.per_step]
        self.vehicle = np.full((len(self), known[0].shape[1] if known else 0), np.nan, np.float32)
        for start, each in zip(self.starts, recordings, strict=False):
            if known and each.vehicle is not None:
                signals = windows(each.vehicle, task.hop, task.hop).mean(axis=2)
                self.vehicle[start : start + len(signals)] = signals

    def __len__(self) -> int:
        return int(self.starts[-1])

    def draw(self, count: int, rng: np.random.Generator, with_vehicle: bool = False) -> np.ndarray:
        """Steps to learn from, among which rare classes are less rare."""
        usable = self.labels != UNLABELLED
        if with_vehicle:
            usable |= np.isfinite(self.vehicle).any(axis=1)
        # Where a label is for a whole sequence, how long a class was recorded for says nothing.
        evenness = 0.5 if self.task.per_step else 1
        weights = usable / np.bincount(self.labels + 1)[self.labels + 1] ** evenness
        return rng.choice(len(self), count, p=weights / weights.sum())

    def around(self, steps: np.ndarray, places: np.ndarray | int) -> np.ndarray:
        """The sequence with each step at a place in it, as far as its recording allows."""
        recording = np.searchsorted(self.starts, steps, "right") - 1
        first, end = self.starts[recording], self.starts[recording + 1]
        opening = np.maximum(np.minimum(steps - places, end - self.task.steps), first)
        # A recording that is too short for a sequence is repeated.
        onward = np.arange(self.task.steps) % (end - first)[:, None]
        return opening[:, None] + onward

    def gather(
        self, sequences: np.ndarray, described: bool, rng: np.random.Generator | None = None
    ) -> np.ndarray:
        """The windows of these steps, or their statistics. With `rng`, the phone is rotated."""
        recordings = np.searchsorted(self.starts, sequences[:, 0], "right") - 1
        gathered = np.empty((*sequences.shape, *self.windows[0].shape[1:]), np.float32)
        for recording in np.unique(recordings):
            own = recordings == recording
            gathered[own] = self.windows[recording][sequences[own] - self.starts[recording]]
        if rng:
            rotate(gathered, self.task.vectors, rng)
        return statistics(gathered) if described else gathered
