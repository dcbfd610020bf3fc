"""Which stop detector suits a subject: by its labels, or else by tracks generated like its own."""

import json
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from lachesis.errors import InputError
from lachesis.simulate.animals import tables
from lachesis.simulate.animals.fitting import fit, recorded_interval_s
from lachesis.simulate.animals.generator import DAY_S, Simulation, simulate
from lachesis.simulate.animals.model import MovementModel
from lachesis.simulate.animals.settings import Settings
from lachesis.simulate.animals.steps import Steps
from lachesis.simulate.plane import Floats
from lachesis.stops.labels import MOVE, STOP, are_enough, labels_of
from lachesis.stops.scoring import Detector, Trial, detectors
from lachesis.tables.tracks import bounds

Row = dict[str, Any]

# The size of a generated track, and the most fixes that are tuned or scored on.
TRIAL_STEPS, MAX_TRIAL_FIXES = 4_000, 100_000
STEP_BINS_M = (0, 5, 10, 20, 50, 100, 200, 500, 1_000, 2_000)
TURN_BINS_DEG = tuple(range(0, 180, 20))


def compare(tracks: pl.DataFrame, pois: pl.DataFrame, seed: int) -> dict[str, pl.DataFrame]:
    """The tables described in `tables`, for cleaned and arranged tracks."""
    scores: list[Row] = []
    movement: list[Row] = []
    likeness: list[Row] = []
    for start, end in pairwise(bounds(tracks).tolist()):
        track = tracks[start:end]
        who, recorded_s = {"subject": track["subject"][0]}, recorded_interval_s(track)
        labelled = _halves(track)
        if labelled:
            scores += (who | row for row in _scores(*labelled, detectors(pois), recorded_s, False))
        try:
            model = fit(track)
        except InputError as problem:
            movement.append(who | {"problem": str(problem)})
            continue
        simulation = _twins(track, model, recorded_s, seed)
        twins = simulation.fixes.partition_by("subject", maintain_order=True)
        movement.append(who | _described(model))
        likeness += (who | row for row in histograms(track, twins[1], model.interval_s))
        if not labelled:
            rivals = detectors(simulation.pois if pois.height else None)
            scores += (who | row for row in _scores(twins[0], twins[1], rivals, recorded_s, True))
    return {
        "detector_scores": pl.DataFrame(scores, tables.SCORES),
        "movement": pl.DataFrame(movement, tables.MOVEMENT),
        "likeness": pl.DataFrame(likeness, tables.LIKENESS),
    }


def histograms(recorded: pl.DataFrame, generated: pl.DataFrame, interval_s: float) -> Iterator[Row]:
    real, made = (
        Steps.of(each, interval_s, recorded_interval_s(each)) for each in (recorded, generated)
    )
    for measure, lows, *values in (
        ("step_m", STEP_BINS_M, real.lengths_m, made.lengths_m),
        ("turn_deg", TURN_BINS_DEG, real.turns_deg, made.turns_deg),
    ):
        for low, ours, theirs in zip(lows, *(_shares(each, lows) for each in values), strict=True):
            yield {
                "measure": measure,
                "low": low,
                "recorded_share": ours,
                "generated_share": theirs,
            }


def _shares(values: Floats, lows: tuple[int, ...]) -> list[float]:
    counts, _ = np.histogram(values[np.isfinite(values)], [*lows, math.inf])
    return (counts / max(counts.sum(), 1)).tolist()


def _halves(track: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame] | None:
    """The track cut where half its rarer labels have passed, if each part has enough of both."""
    labels = labels_of(track)
    rarer = min(np.flatnonzero(labels == STOP), np.flatnonzero(labels == MOVE), key=len)
    if not len(rarer):
        return None
    middle = int(rarer[len(rarer) // 2])
    halves = track[:middle].tail(MAX_TRIAL_FIXES), track[middle:].head(MAX_TRIAL_FIXES)
    return halves if all(are_enough(labels_of(half)) for half in halves) else None


def _twins(track: pl.DataFrame, model: MovementModel, recorded_s: float, seed: int) -> Simulation:
    """Two tracks at the subject's own fix rate: one to tune on, and one to score on."""
    seconds = min(TRIAL_STEPS * model.interval_s, MAX_TRIAL_FIXES * recorded_s)
    # The fitted steps hold the collar's error already, but not the fixes filled in between them.
    noise_m = 0.0 if model.interval_s == recorded_s else _jitter_m(track, recorded_s)
    settings = Settings.model_construct(
        subjects=2, days=seconds / DAY_S, interval_s=int(recorded_s), noise_m=noise_m, seed=seed
    )
    return simulate(model, settings)


def _jitter_m(track: pl.DataFrame, recorded_s: float) -> float:
    """The GPS error that would explain the calmest quarter of the changes from step to step."""
    changes_m = abs(np.diff(Steps.of(track, recorded_s, recorded_s).positions, 2))
    # Such a change has six times a fix's variance, and its size follows Rayleigh's distribution.
    return float(np.quantile(changes_m, 0.25)) / math.sqrt(6 * -2 * math.log(0.75))


def _scores(
    tuning: pl.DataFrame,
    scoring: pl.DataFrame,
    rivals: list[Detector],
    interval_s: float,
    simulated: bool,
) -> Iterator[Row]:
    practice, test = Trial(tuning), Trial(scoring)
    rows: list[Row] = [
        {
            "detector": each.name,
            "tuned": bool(thresholds),
            "analysis": each.analysis,
            "params": json.dumps({**each.fixed, **thresholds}),
            **test.score(each, thresholds)._asdict(),
        }
        for each in rivals
        for thresholds in ({}, practice.tune(each, interval_s))
    ]
    # IB-SMoT is handed the generator's own sites, which says nothing of how good the user's are.
    eligible = (row for row in rows if not (simulated and row["detector"] == "IB-SMoT"))
    # By the held-out score: tuning on a few noisy labels can do worse than the defaults.
    best = max(eligible, key=lambda row: row["accuracy"])
    for row in [{"detector": tables.BASELINE, "tuned": False, **test.baseline()._asdict()}, *rows]:
        yield row | {"simulated": simulated, "recommended": row is best}


def _described(model: MovementModel) -> Row:
    return {
        "interval_s": model.interval_s,
        "stop_step_m": np.median(model.stop.steps_m),
        "move_step_m": np.median(model.move.steps_m),
        "stop_turn_deg": np.median(model.stop.turns_deg),
        "move_turn_deg": np.median(model.move.turns_deg),
        "leave_chance": model.leave_chance,
        "radius_m": model.radius_m,
    }
