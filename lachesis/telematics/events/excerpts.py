"""Marked motion as examples for the sequence models, and their answers as events."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lachesis.tables.labels import EVENTS, NOTHING
from lachesis.telematics.events.rules import SIMULATED
from lachesis.telematics.events.stretches import Event, Stretch
from lachesis.telematics.sequences import windows
from lachesis.telematics.sequences.task import UNLABELLED, Recording, Task
from lachesis.telematics.series import Array, covered, runs, smoothed

# Aligned signals are the same at any angle of the phone, so they need no random rotation.
TASK = Task(EVENTS, per_step=True, window=50, hop=10, steps=16, vectors=())
CHANNELS = ("longitudinal", "lateral", "yaw_rate", "speed_mps", "jolt", "tilt_rate")
# Whoever made a mark is taken to have looked this far to each side, and marked what they saw.
REVIEWED_S = 120
_PIECE_S = 100
_STEPS_PER_S = windows.RATE_HZ / TASK.hop
# An event reaches the first chance, and lasts while it is above the second.
_SURE, _LIKELY = 0.85, 0.5


@dataclass(frozen=True)
class Excerpt:
    stretch: Stretch
    marks: list[Event]
    ruled: list[Event]  # what the rules found here

    def as_recording(self, trip: int) -> Recording:
        """What the rules found and nobody marked is left out: it may well be an event."""
        seconds = sample_times(self.stretch)
        labels = np.full(len(seconds), EVENTS.index(NOTHING), np.int8)
        for event in (*self.ruled, *self.marks):
            labels[(seconds > event.start - 1) & (seconds < event.end + 1)] = UNLABELLED
        for mark in self.marks:
            labels[(seconds >= mark.start) & (seconds <= mark.end)] = EVENTS.index(mark.event)
        return Recording(signals(self.stretch), labels, trip)


def excerpts(
    stretches: Iterable[Stretch], marks: Mapping[str, list[Event]], ruled: Mapping[str, list[Event]]
) -> Iterator[Excerpt]:
    """The motion around the marks, in short pieces, in order of time. Each stretch has a mark."""
    for whole in sorted(stretches, key=lambda each: (each.seconds[0], each["longitudinal"].sum())):
        own, found = (whole.touching(each.get(whole.subject, [])) for each in (marks, ruled))
        starts, ends = np.array([mark[:2] for mark in own]).T
        uncut = covered(whole.seconds, starts - 2, ends + 2)
        for rows in runs(covered(whole.seconds, starts - REVIEWED_S, ends + REVIEWED_S)):
            count = max(round((rows.stop - rows.start) / whole.rate_hz / _PIECE_S), 1)
            free = np.append(rows.start + np.flatnonzero(~uncut[rows]), rows.stop)
            inner = free[free.searchsorted(np.linspace(rows.start, rows.stop, count + 1)[1:-1])]
            for first, end in pairwise([rows.start, *inner.tolist(), rows.stop]):
                if end - first > 2:
                    piece = Stretch(whole.subject, whole.drive, whole.rows[first:end])
                    yield Excerpt(piece, piece.touching(own), piece.touching(found))


def sample_times(stretch: Stretch) -> Array:
    first, last = stretch.seconds[[0, -1]]
    return first + np.arange(round((last - first) * windows.RATE_HZ) + 1) / windows.RATE_HZ


def signals(stretch: Stretch) -> Array:
    seconds = sample_times(stretch)
    columns = [np.interp(seconds, stretch.seconds, stretch[name]) for name in CHANNELS]
    return np.column_stack(columns).astype(np.float32)


def as_events(stretch: Stretch, chances: Array, kinds: Sequence[str], title: str) -> list[Event]:
    found = []
    for kind in kinds:
        chance = smoothed(chances[:, EVENTS.index(kind)], 1.2, _STEPS_PER_S)
        for steps in runs(chance > _LIKELY, bridge=_STEPS_PER_S):
            if (confidence := float(chance[steps].max())) >= _SURE:
                start, end = stretch.seconds[0] + np.array([steps.start, steps.stop]) / _STEPS_PER_S
                peak = stretch.peak(kind, stretch.between(start, end))
                reason = f"It resembles the marked ones ({title})."
                reason += "" if kind in stretch.pushes else f" {SIMULATED}"
                found.append(Event(start, end, kind, peak, confidence, "model", reason))
    return found
