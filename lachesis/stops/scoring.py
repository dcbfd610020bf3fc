"""Scores stop detectors on labelled tracks, and searches for their best thresholds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lachesis.stops.batch import Stops
from lachesis.stops.cb_smot import find_slow_stops
from lachesis.stops.ib_smot import find_poi_stops
from lachesis.stops.labels import MOVE, STOP, Labels, labels_of
from lachesis.stops.smot import find_smot_stops
from lachesis.stops.stays import find_stays
from lachesis.tables.tracks import bounds

Thresholds = dict[str, float]

DISTANCES_M = (5, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1_000, 2_000)
BUFFERS_M = (20, 50, 100, 150, 300, 500)  # fewer, since each takes a search of the POIs
TURNS_DEG = (0, 15, 30, 45, 60, 90, 120, 150)
STRAIGHT_FIXES = (0, 1, 2, 3, 5, 10, 20, 60)
SPANS_S = (0, 120, 300, 600, 900, 1_800)
MAX_SWEEPS = 3


class Score(NamedTuple):
    """The shares of fixes that were told right. Null where there are no such fixes."""

    stop_accuracy: float | None
    move_accuracy: float | None
    accuracy: float

    @classmethod
    def of(cls, found: NDArray[np.bool_], labels: Labels) -> Self:
        at_stops, on_moves = found[labels == STOP], ~found[labels == MOVE]
        stop, move = (float(each.mean()) if len(each) else None for each in (at_stops, on_moves))
        right = at_stops.sum() + on_moves.sum()
        return cls(stop, move, float(right / max(len(at_stops) + len(on_moves), 1)))


@dataclass(frozen=True)
class Detector:
    name: str
    analysis: str
    fixed: Mapping[str, str]  # the analysis's parameters that select it
    find: Callable[..., Stops]
    ladders: Mapping[str, Sequence[float]]  # values worth trying, for all but the duration


def detectors(pois: pl.DataFrame | None = None) -> list[Detector]:
    """All of them. IB-SMoT is left out unless there are POIs."""
    turning = {"min_turn_deg": TURNS_DEG, "max_straight_fixes": STRAIGHT_FIXES, "span_s": SPANS_S}

    def smot(variant: str, find: Callable[..., Stops], **ladders: Sequence[float]) -> Detector:
        return Detector(f"{variant.upper()}-SMoT", "smot", {"variant": variant}, find, ladders)

    found = [
        Detector("Stays", "stays", {}, find_stays, {"roaming_m": DISTANCES_M}),
        smot("ddb", find_smot_stops, max_step_m=DISTANCES_M, **turning),
        smot("db", partial(find_smot_stops, variant="db"), **turning),
        smot("cb", find_slow_stops, path_m=DISTANCES_M),
    ]
    if pois is not None and pois.height:
        found.append(smot("ib", partial(find_poi_stops, pois=pois), buffer_m=BUFFERS_M))
    return found


class Trial:
    """Arranged tracks with the truth in `mode`."""

    def __init__(self, tracks: pl.DataFrame) -> None:
        self.tracks, self.labels = tracks.rechunk(), labels_of(tracks)
        self._time_us = self.tracks["time"].to_physical().to_numpy()
        starts = bounds(tracks)
        self._spans = dict(
            zip(tracks["subject"].gather(starts[:-1]), pairwise(starts), strict=True)
        )

    def baseline(self) -> Score:
        """The score for calling every fix a stop."""
        return Score.of(np.ones(len(self.labels), bool), self.labels)

    def score(self, detector: Detector, thresholds: Thresholds) -> Score:
        stays = detector.find(self.tracks, **thresholds).stays
        start_us, end_us = (stays[end].to_physical().to_numpy() for end in ("start", "end"))
        changes = np.zeros(len(self.labels) + 1, np.int64)
        for low, high in pairwise(bounds(stays).tolist()):
            first, end = self._spans[stays["subject"][low]]
            times = self._time_us[first:end]
            np.add.at(changes, first + times.searchsorted(start_us[low:high]), 1)
            np.add.at(changes, first + times.searchsorted(end_us[low:high], "right"), -1)
        return Score.of(changes.cumsum()[:-1] > 0, self.labels)

    def tune(self, detector: Detector, interval_s: float) -> Thresholds:
        """From the defaults, set one threshold at a time to its best value, until none helps."""
        ladders = {**detector.ladders, "min_duration_s": _durations_s(interval_s)}
        if "span_s" in ladders:
            ladders["span_s"] = [each for each in SPANS_S if not 0 < each <= interval_s]
        chosen = detector.find(self.tracks).chosen.row(0, named=True)
        best: dict[str, Any] = {name: chosen[name] for name in ladders}
        tried: dict[tuple[float, ...], float] = {}

        def accuracy(thresholds: Thresholds) -> float:
            if (key := tuple(thresholds.values())) not in tried:
                tried[key] = self.score(detector, thresholds).accuracy
            return tried[key]

        for _ in range(MAX_SWEEPS):
            for name, ladder in ladders.items():
                best = max([best, *(best | {name: value} for value in ladder)], key=accuracy)
        return best


def _durations_s(interval_s: float) -> list[float]:
    """Halfway between whole numbers of steps, however the schedule jitters, or round minutes."""
    by_steps = [steps * interval_s for steps in (0.5, 1.5, 2.5, 3.5, 5.5)]
    by_clock = [60 * minutes for minutes in (1, 2, 5, 10, 20, 30, 60)]
    return sorted(each for each in by_steps if each >= 60) + [
        each for each in by_clock if each > by_steps[-1]
    ]
