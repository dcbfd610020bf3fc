"""Fits the generator's stop and move models to a recorded track."""

import math
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lachesis.errors import InputError
from lachesis.simulate.animals.model import LEVELS, Gait, MovementModel
from lachesis.simulate.animals.states import stopped_steps
from lachesis.simulate.animals.steps import Steps
from lachesis.simulate.animals.walking import walk
from lachesis.simulate.plane import Floats
from lachesis.stops.batch import Batch
from lachesis.stops.labels import STOP, UNLABELLED, are_enough, labels_of

# Denser tracks are thinned to this, or every pause for breath would be a stop.
MIN_INTERVAL_S = 300
MIN_STEPS, MIN_STEPS_OF_EACH, MIN_STOPS = 100, 10, 3
# The share of stops that fit inside a POI, and of fixes inside the range.
MOST = 0.9
PACING_ROUNDS, PACING_STEPS = 4, 10_000


def recorded_interval_s(track: pl.DataFrame) -> float:
    return float(Batch.of(track).interval_s[0])


def fit(track: pl.DataFrame) -> MovementModel:
    """Fit to one subject's cleaned fixes, by its labels if it has enough of them."""
    _need(track.height, MIN_STEPS, "fixes")
    recorded_s = recorded_interval_s(track)
    interval_s = recorded_s * math.ceil(MIN_INTERVAL_S / recorded_s)
    steps = Steps.of(track, interval_s, recorded_s)
    seen = np.isfinite(steps.lengths_m)
    _need(seen.sum(), MIN_STEPS, "steps on a steady schedule")

    labels = labels_of(track)[steps.rows]
    if are_enough(labels):
        stopped = (labels[:-1] == STOP) & (labels[1:] == STOP)
        seen &= (labels[:-1] != UNLABELLED) & (labels[1:] != UNLABELLED)
    else:
        stopped = stopped_steps(steps)
    stop, move = stopped & seen, ~stopped & seen
    _need(stop.sum(), MIN_STEPS_OF_EACH, "steps at stops")
    _need(move.sum(), MIN_STEPS_OF_EACH, "steps on the move")

    # A stop carries on through a gap only if the subject turns up close by.
    jumps_m = abs(np.diff(steps.positions))
    stopped &= seen | (jumps_m <= np.quantile(steps.lengths_m[stop], MOST))
    edges = np.flatnonzero(np.diff(stopped, prepend=False, append=False)).reshape(-1, 2)
    stops = [steps.positions[first : last + 1] for first, last in edges]
    _need(len(stops), MIN_STOPS, "stops")
    centres = np.array([each.mean() for each in stops])
    radii_m = [abs(each - centre).max() for each, centre in zip(stops, centres, strict=True)]
    left, stayed = (stop[:-1] & move[1:]).sum(), (stop[:-1] & stop[1:]).sum()
    model = MovementModel(
        interval_s=interval_s,
        stop=_gait(steps, stop),
        move=_gait(steps, move),
        leave_chance=float((left + 1) / (left + stayed + 2)),
        radius_m=max(float(np.quantile(radii_m, MOST)), 1.0),
        legs_m=_quantiles(abs(np.diff(centres))),
        range_m=float(np.quantile(abs(steps.positions), MOST)),
    )
    return _paced(model, move.sum() / stop.sum())


def _paced(model: MovementModel, moves_per_stop_step: float) -> MovementModel:
    """Stretch the legs until a walk is on the move as much as the animal was.

    The walk makes straight for each POI, which no animal does.
    """
    for _ in range(PACING_ROUNDS):
        stops = walk(model, np.empty(0, complex), PACING_STEPS, np.random.default_rng(0)).stops
        stayed = ((stops[1:] >= 0) & (stops[1:] == stops[:-1])).sum()
        stretch = moves_per_stop_step * stayed / max(PACING_STEPS - 1 - stayed, 1)
        model = replace(model, legs_m=model.legs_m * np.clip(stretch, 0.5, 2))
    return model


def _gait(steps: Steps, chosen: NDArray[np.bool_]) -> Gait:
    turns_deg = steps.turns_deg[1:][chosen[1:] & chosen[:-1]]
    turns_deg = turns_deg[np.isfinite(turns_deg)]
    return Gait(
        _quantiles(steps.lengths_m[chosen]),
        _quantiles(turns_deg) if len(turns_deg) else 180 * LEVELS,
    )


def _quantiles(values: Floats) -> Floats:
    return np.quantile(values, LEVELS)


def _need(count: int, least: int, what: str) -> None:
    if count < least:
        raise InputError(f"Fitting takes {least} {what}, and this track has {count}.")
