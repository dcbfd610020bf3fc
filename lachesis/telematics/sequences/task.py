"""What a sequence model is asked to learn, from what, and what it answers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

# Gradient boosting on each window, or a stacked LSTM over each window's statistics or 1-D CNN.
Method = Literal["boosting", "statistics", "cnn"]
TITLES: dict[Method, str] = {
    "boosting": "Gradient boosting on window statistics",
    "statistics": "LSTM on window statistics",
    "cnn": "LSTM on a 1-D CNN",
}
UNLABELLED = -1


@dataclass(frozen=True)
class Task:
    """A step is `hop` samples, and is described by the `window` samples around it."""

    classes: tuple[str, ...]
    per_step: bool  # or else one label for each sequence
    window: int
    hop: int
    steps: int  # in a sequence
    # The first channel of each x, y and z that turns with the phone: the accelerometer with
    # gravity, then the gyroscope. Other channels, such as speed, are taken as they are.
    vectors: tuple[int, ...] = (0, 3)
    updates: int = 200  # of a network's weights


@dataclass(frozen=True)
class Recording:
    """Signals with no gap, at `windows.RATE_HZ`. NaN is a value that was not recorded."""

    signals: np.ndarray  # samples by channels
    labels: np.ndarray  # for each sample, its place in `Task.classes`, or `UNLABELLED`
    trip: int  # recordings of one trip are left out together
    vehicle: np.ndarray | None = None  # samples by the vehicle's own signals, for a per-step task


@dataclass(frozen=True)
class Prediction:
    chances: np.ndarray  # steps by classes
    vehicle: np.ndarray | None = None  # steps by the vehicle's signals, if those were learned


def at_steps(values: np.ndarray, hop: int) -> np.ndarray:
    """The value at the middle sample of each step."""
    return values[np.minimum(np.arange(0, len(values), hop) + hop // 2, len(values) - 1)]
