"""The whole look-ahead analysis: train on the past, then predict, score and alert on the rest."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from lachesis.alerts.finding import find_alerts
from lachesis.alerts.fitting import calibrate
from lachesis.alerts.tables import AlertParams
from lachesis.errors import ParamError
from lachesis.forecast.baselines import BASELINES, Baseline
from lachesis.forecast.fitting import (
    LEAST_EXAMPLES,
    MOST_EXAMPLES,
    SMALLER_SHARES,
    Effort,
    Fitted,
    fit,
)
from lachesis.forecast.model import Forecaster, Method
from lachesis.forecast.predicting import apply
from lachesis.forecast.scoring import Trials
from lachesis.forecast.tables import LEARNING_CURVE, SCORECARD, SUMMARY, MethodName
from lachesis.forecast.timeline import Timeline, in_random_order, usable
from lachesis.learning.supervision import report, stage, stages, without_losses
from lachesis.wording import counted

# By default, this share of the fixes comes before the test.
PAST_SHARE = 0.8
Records = list[dict[str, Any]]


def train_and_test(
    tracks: pl.DataFrame,
    alerting: AlertParams,
    horizon_s: float | None,
    test_from: datetime | None,
    effort: Effort,
) -> dict[str, pl.DataFrame]:
    tracks = usable(tracks)
    if test_from is None and tracks.height:
        test_from = tracks["time"].sort()[int(PAST_SHARE * tracks.height)]
    past = tracks.filter(pl.col("time") < test_from) if test_from else tracks
    fitting, curving, calibrating, predicting = stages(_work(tracks, past, effort))
    with fitting:
        fitted = fit(past, horizon_s, effort)
    model, lesson = fitted.model, fitted.lesson
    note = _why_in_use(fitted, effort.wanted)

    trials = _trials(model, tracks, test_from)
    if not len(trials) and fitted.held_out_from:
        trials = Trials.among(lesson.timeline, lesson.held_out, model.scales)
        note += " There was nothing later to test on"
        note += ", so the scores are from the fixes that chose it." if len(trials) else "."
    scorecard = _scorecard(trials, model, fitted.methods)
    with curving:
        curve = _learning_curve(trials, fitted, scorecard, effort)

    card = model.card | {"note": note, "scorecard": scorecard}
    with calibrating:
        report(0, "Learning what is ordinary")
        model = replace(model, card=card, alerts=calibrate(model, past, fitted.held_out_from))
    with predicting:
        return _tables(model, tracks, alerting, test_from, note, scorecard, curve)


def reuse(
    model: Forecaster,
    tracks: pl.DataFrame,
    alerting: AlertParams,
    horizon_s: float | None,
    test_from: datetime | None,
) -> dict[str, pl.DataFrame]:
    """Predict from every fix, or from `test_from` on. Only times that are new to it are scored."""
    if horizon_s not in (None, own_s := model.scales.horizon_s):
        advice = "Leave the horizon empty, or train another model."
        raise ParamError({"horizon_s": f"This model looks {own_s:g} s ahead. {advice}"})
    tracks = usable(tracks)
    trials = _trials(model, tracks, test_from)
    scorecard = _scorecard(trials, model, [Baseline(name, model.scales) for name in BASELINES])
    note = "This model was trained earlier. " + (
        "It is scored only on fixes from outside the time that it was trained on."
        if len(trials)
        else "There are no fixes to score it on from outside the time that it was trained on."
    )
    return _tables(model, tracks, alerting, test_from, note, scorecard, [])


def _work(tracks: pl.DataFrame, past: pl.DataFrame, effort: Effort) -> list[float]:
    """Roughly what each stage takes, in training examples, so that progress moves evenly."""
    share = min(effort.subjects / max(past["subject"].n_unique(), 1), 1) if effort.subjects else 1
    examples = min(share * past.height, MOST_EXAMPLES)
    curve = sum(effort.work(each * examples) for each in SMALLER_SHARES)
    each_prediction = 3 if effort.lstms else 0.5
    later = tracks.height - past.height
    return [
        1 + past.height / 4 + effort.work(examples),
        curve,
        past.height / 3,
        each_prediction * later,
    ]


def _tables(
    model: Forecaster,
    tracks: pl.DataFrame,
    alerting: AlertParams,
    test_from: datetime | None,
    note: str,
    scorecard: Records,
    curve: Records,
) -> dict[str, pl.DataFrame]:
    with stage(0, 0.5):
        predictions = apply(model, tracks, pl.col("time") >= test_from if test_from else None)
    with stage(0.5, 1):
        alerts = find_alerts(model, tracks, alerting, test_from)
    summary = model.card | {
        "method": model.method.name,
        "horizon_s": model.scales.horizon_s,
        "reach_s": model.scales.reach_s,
        "trained_until": model.card["seen_ms"][1] * 1000 if model.card["training_fixes"] else None,
        "test_from": test_from,
        "note": note,
    }
    return {
        "predictions": predictions,
        "alerts": alerts,
        "look_ahead_summary": pl.DataFrame([summary], SUMMARY),
        "look_ahead_scorecard": pl.DataFrame(scorecard, SCORECARD),
        "learning_curve": pl.DataFrame(curve, LEARNING_CURVE),
        "look_ahead_model": model.to_table(),
    }


def _trials(model: Forecaster, tracks: pl.DataFrame, test_from: datetime | None) -> Trials:
    """Among the test's fixes, less any from the time that the model was fitted on."""
    tracks = in_random_order(tracks)
    is_new = ~tracks["time"].dt.epoch("ms").is_between(*model.card["seen_ms"])
    rows = np.flatnonzero(is_new & (tracks["time"] >= test_from) if test_from else is_new)
    return Trials.among(Timeline.of(tracks), rows, model.scales)


def _scorecard(trials: Trials, model: Forecaster, methods: list[Method]) -> Records:
    by_name = {method.name: method for method in methods} | {model.method.name: model}
    return [
        {"method": name, "in_use": method is model, **trials.scores(method)}
        for name, method in by_name.items()
        if len(trials)
    ]


def _learning_curve(trials: Trials, fitted: Fitted, scorecard: Records, effort: Effort) -> Records:
    whole = fitted.lesson
    if not (largest := [row for row in scorecard if row["method"] not in BASELINES]):
        return []
    lessons, scores = list(whole.smaller()), []
    for lesson, part in zip(lessons, stages(len(each.rows) for each in lessons), strict=True):
        with part, without_losses():
            fixes = counted(len(lesson.rows), "fix")
            lstms = lesson.lstms(effort, f" on {fixes}, for the learning curve")
        scores.append([{"method": each.name, **trials.scores(each)} for each in lstms])
    return [
        row | {"training_fixes": len(lesson.rows), "training_subjects": lesson.subjects}
        for lesson, rows in zip([*lessons, whole], [*scores, largest], strict=True)
        for row in rows
    ]


def _why_in_use(fitted: Fitted, wanted: MethodName | None) -> str:
    name, examples = fitted.model.method.name, counted(len(fitted.lesson.rows), "fix")
    if name == wanted:
        return f"{name} is in use because it was asked for."
    if len(fitted.methods) == len(BASELINES):
        return (
            f"There is too little to train an LSTM on: {examples} with a later one in reach, "
            f"where it takes {LEAST_EXAMPLES:,} and more to check it on. {name} is in use, as the "
            "best method that needs no training."
        )
    chosen = "the last tenth of the fixes before the test, which were not trained on"
    if name in BASELINES:
        return (
            f"{examples} were too few for an LSTM to beat {name.lower()} on {chosen}. So "
            f"{name.lower()} is in use."
        )
    return f"{name} is in use. It did best on {chosen}."
