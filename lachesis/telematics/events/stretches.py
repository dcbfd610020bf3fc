"""The motion of drives, in evenly sampled stretches, and the events that are found in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from lachesis.telematics.motion.finding import GPS_CONFIDENCE
from lachesis.telematics.motion.tables import AXES
from lachesis.telematics.series import (
    RATE_HZ,
    Array,
    by_subject,
    during,
    seconds_of,
    smoothed,
)

# A brake lasts two or three seconds, so fixes farther apart than this would miss most.
EVENT_INTERVAL_S = 2.5
# A drive's ends are vague, and a crash is known by what follows it.
MARGIN_S = 30
_LEAST_S = 10


class Event(NamedTuple):
    start: float
    end: float
    event: str
    peak: float | None
    confidence: float
    source: str
    reason: str


@dataclass(frozen=True)
class Stretch:
    """Rows of `motion` with no gap, all from sensors or all from GPS."""

    subject: str
    drive: int  # its row in `drives`
    rows: pl.DataFrame
    _arrays: dict[str, Array] = field(default_factory=dict, init=False)

    def __getitem__(self, column: str) -> Array:
        if column not in self._arrays:
            self._arrays[column] = self.rows[column].to_numpy()
        return self._arrays[column]

    @cached_property
    def seconds(self) -> Array:
        return seconds_of(self.rows["time"])

    @cached_property
    def sensed(self) -> bool:
        return self.rows["from_sensors"][0]

    @property
    def rate_hz(self) -> int:
        return RATE_HZ if self.sensed else 1

    @cached_property
    def pushes(self) -> dict[str, Array]:
        """The force that each manoeuvre is measured by, without vibration or GPS's jitter."""
        forward, left = (
            smoothed(self[name], 1)
            if self.sensed
            else np.convolve(self[name], [0.25, 0.5, 0.25])[1:-1]
            for name in AXES
        )
        return {"brake": -forward, "acceleration": forward, "left_turn": left, "right_turn": -left}

    def span(self, rows: slice) -> tuple[float, float]:
        half_step = 0.5 / self.rate_hz
        return self.seconds[rows.start] - half_step, self.seconds[rows.stop - 1] + half_step

    def between(self, start_s: float, end_s: float) -> slice:
        return slice(*self.seconds.searchsorted([start_s, end_s]).tolist())

    def touching(self, events: Iterable[Event]) -> list[Event]:
        first, last = self.seconds[[0, -1]]
        return [event for event in events if event.end >= first and event.start <= last]

    def peak(self, event: str, rows: slice) -> float | None:
        column = "tilt_rate" if event == "phone_handling" else "jolt"
        values = (self.pushes[event] if event in self.pushes else self[column])[rows]
        return float(np.nanmax(values)) if np.isfinite(values).any() else None


def stretches_of(drives: pl.DataFrame, motion: pl.DataFrame) -> Iterator[Stretch]:
    """Those that could show events. Each drive has a margin, up to halfway to the next."""
    motions, subjects = by_subject(motion), drives["subject"].to_numpy()
    starts, ends = seconds_of(drives["start"]), seconds_of(drives["end"])
    halves = np.where(subjects[1:] == subjects[:-1], (starts[1:] - ends[:-1]) / 2 - 1e-3, np.inf)
    margins = np.minimum(np.concatenate([[np.inf], halves, [np.inf]]), MARGIN_S)
    for drive, subject in enumerate(subjects):
        if subject in motions:
            span = starts[drive] - margins[drive], ends[drive] + margins[drive + 1]
            yield from (
                Stretch(subject, drive, rows) for rows in _cut(during(motions[subject], *span))
            )


def _cut(motion: pl.DataFrame) -> Iterator[pl.DataFrame]:
    sensed, seconds = motion["from_sensors"].to_numpy(), seconds_of(motion["time"])
    close = sensed | (motion["confidence"].to_numpy() >= GPS_CONFIDENCE / EVENT_INTERVAL_S)
    cuts = np.flatnonzero((np.diff(seconds) > 1.01) | (sensed[1:] != sensed[:-1])) + 1
    for first, end in pairwise([0, *cuts.tolist(), len(seconds)]):
        if (
            end > first
            and seconds[end - 1] - seconds[first] >= _LEAST_S
            and close[first:end].mean() > 0.5
        ):
            yield motion[first:end]
