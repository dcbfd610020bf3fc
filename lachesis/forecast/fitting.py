"""Train the LSTMs, choose between them and the baselines, and calibrate the winner."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

import numpy as np
import polars as pl

from lachesis.forecast.baselines import BASELINES, Baseline
from lachesis.forecast.model import Forecaster, Method
from lachesis.forecast.predicting import batches
from lachesis.forecast.regions import LEAST_TO_CALIBRATE, Calibration
from lachesis.forecast.scales import LEAD_SLACK, Scales, evenly
from lachesis.forecast.scoring import MOST_TRIALS, Trials
from lachesis.forecast.tables import MethodName
from lachesis.forecast.timeline import Rows, Timeline, in_random_order, usable
from lachesis.learning.supervision import report, stage, stages

# The latest fixes are not trained on. They choose the method, and size its regions.
HELD_OUT_SHARE = 0.1
LEAST_EXAMPLES = 2_000
MOST_EXAMPLES = 2_500_000
# In horizons. Fixes closer together than this teach the same thing, so one of them is used.
LEAST_SPACING = 1 / 6
# The shares of the examples on which the LSTMs are trained again, to show what more data is worth.
SMALLER_SHARES = (1 / 300, 1 / 60, 1 / 12)
# The examples that each LSTM sees at most, repeats included. This bounds the time on any data.
MOST_SEEN = {MethodName.ROAD_LSTM: 9_000_000, MethodName.PLAIN_LSTM: 3_000_000}
MOST_EPOCHS = 10


@dataclass(frozen=True)
class Effort:
    """What to train, and on how much. None leaves each to `fit`."""

    wanted: MethodName | None = None
    epochs: float | None = None
    subjects: int | None = None

    @property
    def lstms(self) -> list[MethodName]:
        return [name for name in MOST_SEEN if self.wanted in (None, name)]

    def epochs_of(self, name: MethodName, examples: float) -> float:
        return self.epochs or min(MOST_SEEN[name] / max(examples, 1), MOST_EPOCHS)

    def work(self, examples: float) -> float:
        """How many examples all its LSTMs see, which is about how long they take."""
        return sum(examples * self.epochs_of(name, examples) for name in self.lstms)


EVERYTHING = Effort()


@dataclass(frozen=True)
class Lesson:
    """Fixes to train on, and later ones on which to judge what was learned."""

    timeline: Timeline
    scales: Scales
    rows: Rows
    held_out: Rows

    @classmethod
    def of(cls, tracks: pl.DataFrame, horizon_s: float | None, subjects: int | None) -> Self:
        timeline = Timeline.of(in_random_order(usable(tracks)))
        scales = Scales.of(timeline, horizon_s)
        slots = timeline.clock_ms // max(round(LEAST_SPACING * scales.horizon_s * 1000), 1)
        rows = np.flatnonzero(np.diff(slots, prepend=-1))
        if not len(rows):
            return cls(timeline, scales, rows, rows)
        unix_ms = timeline.unix_ms[rows]
        cut_ms = np.quantile(unix_ms, 1 - HELD_OUT_SHARE, method="higher")
        # No example may be followed into what is held out.
        early = rows[unix_ms < cut_ms - LEAD_SLACK * scales.reach_s * 1000]
        if subjects:
            early = early[timeline.track[early] < subjects]
        followed = [
            batch[scales.outcomes(timeline, batch).known.any(axis=1)]
            for batch in batches(evenly(early, MOST_EXAMPLES))
        ]
        return cls(timeline, scales, np.concatenate([rows[:0], *followed]), rows[unix_ms >= cut_ms])

    @property
    def subjects(self) -> int:
        return len(np.unique(self.timeline.track[self.rows]))

    def smaller(self) -> Iterator[Self]:
        """The same with fewer subjects, or with the earlier fixes of the first."""
        for share in SMALLER_SHARES:
            if (count := int(share * len(self.rows))) >= LEAST_EXAMPLES / 4:
                yield replace(self, rows=self.rows[:count])

    def lstms(self, effort: Effort, suffix: str = "") -> list[Method]:
        from lachesis.forecast.teaching import teach

        taught: list[Method] = []
        epochs = {name: effort.epochs_of(name, len(self.rows)) for name in effort.lstms}
        for name, part in zip(epochs, stages(epochs.values()), strict=True):
            title = f"the {name[0].lower()}{name[1:]}{suffix}"
            with part:
                taught.append(
                    teach(
                        name,
                        title,
                        self.timeline,
                        self.scales,
                        self.rows,
                        self.held_out,
                        epochs[name],
                    )
                )
        return taught


@dataclass(frozen=True)
class Fitted:
    model: Forecaster
    methods: list[Method]  # all that were tried
    lesson: Lesson
    # Fixes from this time on were not trained on. None if there were no fixes.
    held_out_from: datetime | None


def fit(
    tracks: pl.DataFrame,
    horizon_s: float | None = None,
    effort: Effort = EVERYTHING,
    *,
    learn: bool = True,
) -> Fitted:
    """The wanted method, or else the best on the latest fixes. Too few train no LSTM."""
    report(0, "Preparing the tracks")
    lesson = Lesson.of(tracks, horizon_s, effort.subjects)
    timeline, scales, judging = lesson.timeline, lesson.scales, lesson.held_out
    trials = Trials.among(timeline, judging, scales)
    methods: list[Method] = [Baseline(name, scales) for name in BASELINES]
    learn = learn and bool(effort.lstms)
    if learn and len(lesson.rows) >= LEAST_EXAMPLES and len(trials) >= LEAST_TO_CALIBRATE:
        with stage(0.02, 0.96):
            methods += lesson.lstms(effort)
    else:  # Baselines learn nothing, so every fix is new to them.
        judging = np.arange(len(timeline))
        trials = Trials.among(timeline, judging, scales)

    report(0.96, "Choosing the best method")
    choice = [method for method in methods if method.name == effort.wanted] or methods
    best = choice[0]
    if len(choice) > 1 and len(trials):
        best = min(choice, key=lambda method: trials.scores(method)["mean_error_m"])
    first_s = timeline.unix_ms[lesson.held_out].min() / 1000 if len(timeline) else None
    seen_ms = [timeline.unix_ms.min(), timeline.unix_ms.max()] if len(timeline) else [0, -1]
    card = {
        "training_fixes": len(lesson.rows),
        "training_subjects": lesson.subjects,
        "seen_ms": list(map(int, seen_ms)),
    }
    return Fitted(
        Forecaster(best, _calibrated(best, timeline, evenly(judging, MOST_TRIALS)), card),
        methods,
        lesson,
        None if first_s is None else datetime.fromtimestamp(first_s, UTC),
    )


def _calibrated(method: Method, timeline: Timeline, rows: Rows) -> Calibration:
    leads_s, real, known = method.scales.outcomes(timeline, rows)
    misses = np.empty(known.shape)
    for batch in batches(np.arange(len(rows))):
        misses[batch] = method.predict(timeline, rows[batch], leads_s[batch]).misses(real[batch])
    return Calibration.of(misses, known, method.scales.main_lead)
