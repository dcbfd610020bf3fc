"""Weighs everything that is known of each span: rules, learned models and the subject's habits."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import softmax

from lachesis.analyses.declaration import Tables
from lachesis.analyses.models import Model
from lachesis.learning.supervision import stage
from lachesis.tables.labels import MODES
from lachesis.telematics.modes import saving, tables, trial
from lachesis.telematics.modes.habits import habit_odds
from lachesis.telematics.modes.learning import Learner, adjusted
from lachesis.telematics.modes.routes import Routes
from lachesis.telematics.modes.sensing import MIN_SENSED_S, learn_from_sensors, with_sensors
from lachesis.telematics.modes.tables import FEATURES, IS_EXAMPLE, IS_TRACKED, numbered
from lachesis.telematics.sequences.task import Method

# What a stretch's gait adds to the odds of the same mode. It settles idling, and tells no more of
# riding than the features do.
_ODDS_OF_GAIT = {"idle": 30, "walk": 2}


def learn_modes(
    evidence: pl.DataFrame, clips: pl.DataFrame, methods: Sequence[Method], reused: pl.DataFrame
) -> Tables:
    """The models' tables, and `mode_odds`. What is `reused` is not learned."""
    # In time order, so that subjects' names shape nothing.
    spans = evidence.sort("start", "end", "distance_m")
    with stage(0, 0.4):
        model, learned = _from_gps(spans, reused)
    is_tracked = spans.select(IS_TRACKED).to_numpy()
    odds = np.where(is_tracked, learned, spans["odds"].to_numpy())
    spans = spans.with_columns(odds=tables.odds_column(odds), is_learned=IS_TRACKED & model.in_use)
    if file := saving.unpacked("sensors", reused):
        sensor_model = trial.reusing("sensors", file)
    else:
        with stage(0.4, 1):
            sensor_model = learn_from_sensors(spans, clips, methods)
    return {
        "mode_odds": spans.sort("subject", "start").select(tables.ODDS.names()),
        **model.to_tables(tables.MODEL),
        **sensor_model.to_tables(tables.SENSOR_MODEL),
        "mode_weights": saving.joined(model.weights, sensor_model.weights),
    }


def _from_gps(spans: pl.DataFrame, reused: pl.DataFrame) -> tuple[Model, np.ndarray]:
    features, odds, modes = (
        spans.select(FEATURES),
        spans["odds"].to_numpy(),
        numbered(spans["label"]),
    )
    if file := saving.unpacked("gps", reused):
        return trial.reusing("gps", file), adjusted(file.arrays, features, odds)
    examples, unlabelled = (
        spans.select(chosen.arg_true()).to_series().to_numpy()
        for chosen in (IS_EXAMPLE, pl.col("is_open") & IS_TRACKED)
    )
    if model := trial.too_few(modes[examples]):
        return model, odds
    learner = Learner(spans["subject"], modes, features, odds, unlabelled)
    return trial.learn(learner, Routes.of(spans), examples, odds, spans["mean_mps"].to_numpy())


def judge(spans: pl.DataFrame, weights: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    """The stretches among some subjects' `ODDS`, with a `source` and the chance of each mode."""
    file = saving.unpacked("sensors", weights)
    odds = with_sensors(file, spans, samples) if file else spans["odds"].to_numpy(writable=True)
    for gait, added in _ODDS_OF_GAIT.items():
        odds[spans["gait"].eq_missing(gait).to_numpy(), MODES.index(gait)] += added
    modes = numbered(spans["label"])
    is_label = modes >= 0
    odds[is_label] = 30 * np.eye(len(MODES))[modes[is_label]]
    odds += spans["route_odds"].to_numpy()
    odds += habit_odds(odds, spans["subject"], spans["is_open"].to_numpy() | is_label)
    source = (
        pl.when((pl.col("sensed_s") >= MIN_SENSED_S) & (file is not None))
        .then(pl.lit("sensor model"))
        .when("is_learned")
        .then(pl.lit("gps model"))
        .otherwise(pl.lit("rules"))
    )
    chances = pl.from_numpy(softmax(odds, axis=1), MODES, orient="row")
    mode = pl.Series(MODES).gather(odds.argmax(axis=1))
    return spans.hstack(chances).with_columns(source=source, mode=mode).filter(~is_label)
