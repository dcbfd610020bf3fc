"""Learns a car's own signals from a phone's, where both were recorded."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from lachesis.learning.supervision import stage
from lachesis.telematics.motion.tables import CAR_SCORECARD, CAR_SIGNALS
from lachesis.telematics.sequences import windows
from lachesis.telematics.sequences.task import TITLES, UNLABELLED, Method, Recording, Task, at_steps
from lachesis.telematics.series import (
    Array,
    by_subject,
    during,
    seconds_of,
    smoothed,
    times_of,
)

TASK = Task(("none",), per_step=True, window=25, hop=5, steps=16, updates=300)
ALIGNMENT = "Alignment alone"
LEAST_S = 120
FOLDS = 3
NETWORK: Method = "statistics"
_CAR = ("car_longitudinal", "car_lateral")
_MOTION = ("longitudinal", "lateral", "yaw_rate", "speed_mps")
_ALIGNED = slice(len(windows.PHONE_CHANNELS), len(windows.PHONE_CHANNELS) + len(_CAR))


@dataclass(frozen=True)
class _Pair:
    subject: str
    seconds: Array
    signals: Array  # the phone's channels, and then the aligned ones
    car: Array  # NaN where the car was not recorded

    @property
    def aligned(self) -> Array:
        return self.signals[:, _ALIGNED]


def find_car_signals(sensors: pl.DataFrame, motion: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The tables `car_signals`, by the network if it wins on time left out, and its scores."""
    pairs = sorted(_pairs(sensors, motion), key=lambda pair: (pair.seconds[0], pair.signals[0, 0]))
    lessons = list(_lessons(pairs))
    if sum(len(each.labels) for each in lessons) < LEAST_S * windows.RATE_HZ:
        return {"car_signals": CAR_SIGNALS.to_frame(), "car_scorecard": CAR_SCORECARD.to_frame()}
    from lachesis.telematics.sequences import models

    # The network learns what alignment gets wrong, so that learning nothing does no harm.
    aligned = np.concatenate([at_steps(each.signals[:, _ALIGNED], TASK.hop) for each in lessons])
    errors = [each.vehicle for each in lessons if each.vehicle is not None]
    truth = aligned + np.concatenate([at_steps(each, TASK.hop) for each in errors])
    with stage(0, 0.75):
        held_out = models.held_out(lessons, TASK, NETWORK, FOLDS)
    learned = aligned + np.concatenate([each.vehicle for each in held_out])
    scores = {ALIGNMENT: _scores(truth, aligned), TITLES[NETWORK]: _scores(truth, learned)}
    best = min(scores, key=lambda title: scores[title][-1])
    with stage(0.75, 1):
        chosen = None if best == ALIGNMENT else models.fit(lessons, TASK, NETWORK)

    tables = []
    for pair in sorted(pairs, key=lambda pair: pair.subject):
        found = at_steps(pair.aligned, TASK.hop)
        found = found + chosen.predict(pair.signals).vehicle if chosen else found
        times = times_of(at_steps(pair.seconds, TASK.hop))
        signals = {"longitudinal": found[:, 0], "lateral": found[:, 1]}
        tables.append(
            pl.DataFrame({"subject": pair.subject, "time": times, **signals}, CAR_SIGNALS)
        )
    rows = [(title, *each, title == best) for title, each in scores.items()]
    return {
        "car_signals": pl.concat(tables),
        "car_scorecard": pl.DataFrame(rows, CAR_SCORECARD, orient="row"),
    }


def _pairs(sensors: pl.DataFrame, motion: pl.DataFrame) -> Iterator[_Pair]:
    if not all(sensors[name].count() for name in _CAR):
        return
    motions, samples = by_subject(motion), by_subject(sensors)
    for burst in windows.bursts(sensors):
        seconds = burst.times_us(np.arange(len(burst.signals))) / 1e6
        span = seconds[0] - 0.1, seconds[-1] + 0.1
        aligned = during(motions.get(burst.subject, motion.clear()), *span)
        if aligned.height > 1 and len(seconds) > TASK.window:
            car = during(samples[burst.subject], *span).drop_nulls(_CAR)
            signals = np.hstack([burst.signals, _resampled(aligned, _MOTION, seconds)])
            yield _Pair(burst.subject, seconds, signals, _resampled(car, _CAR, seconds))


def _resampled(table: pl.DataFrame, columns: tuple[str, ...], seconds: Array) -> Array:
    """NaN where the table has no row within a second."""
    known = seconds_of(table["time"])
    values = np.full((len(seconds), len(columns)), np.nan, np.float32)
    near = known.searchsorted(seconds + 1) > known.searchsorted(seconds - 1)
    for place, name in enumerate(columns if near.any() else ()):
        values[near, place] = np.interp(seconds[near], known, table[name].to_numpy())
    return values


def _lessons(pairs: list[_Pair]) -> Iterator[Recording]:
    """Recordings are left out whole if there are enough, and otherwise in thirds."""
    taught = [(pair, np.flatnonzero(np.isfinite(pair.car[:, 0]))) for pair in pairs]
    taught = [(pair, rows) for pair, rows in taught if len(rows) >= FOLDS * TASK.window]
    parts = 1 if len(taught) >= FOLDS else FOLDS
    for number, (pair, known) in enumerate(taught):
        for part, some in enumerate(np.array_split(known, parts)):
            rows = slice(some[0], some[-1] + 1)
            errors = (pair.car - pair.aligned)[rows]
            unlabelled = np.full(len(errors), UNLABELLED, np.int8)
            yield Recording(pair.signals[rows], unlabelled, number * parts + part, errors)


def _scores(truth: Array, answer: Array) -> tuple[float, float, float]:
    """Each axis's correlation, and the root mean square error, after smoothing over a second."""
    known = np.isfinite(truth).all(axis=1)
    truth, answer = (
        smoothed(each[known], 1, windows.RATE_HZ / TASK.hop) for each in (truth, answer)
    )
    forward, left = (float(np.corrcoef(truth[:, axis], answer[:, axis])[0, 1]) for axis in (0, 1))
    return forward, left, float(np.sqrt(np.mean((truth - answer) ** 2)))
