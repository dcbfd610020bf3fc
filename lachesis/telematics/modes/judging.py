"""Weighs everything that is known of each span: rules, learned models and the subject's habits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import softmax

from lachesis.analyses.models import Model
from lachesis.learning.supervision import stage
from lachesis.tables.labels import MODES
from lachesis.telematics.modes import testing
from lachesis.telematics.modes.features import describe
from lachesis.telematics.modes.habits import habit_odds, route_odds
from lachesis.telematics.modes.learning import Learner, adjusted
from lachesis.telematics.modes.routes import Routes
from lachesis.telematics.modes.rules import odds_from_gps
from lachesis.telematics.modes.saving import unpacked
from lachesis.telematics.modes.sensing import MIN_SENSED_S, learn_from_sensors, with_sensors
from lachesis.telematics.modes.shaking import odds_from_shakes
from lachesis.telematics.modes.spans import covering
from lachesis.telematics.modes.waypoints import Steps
from lachesis.telematics.sequences.task import Method

MIN_EXAMPLE_S = 40
# The rules are surer than they should be, as their cues repeat each other.
TRUST_IN_RULES = 0.7
# What a stretch's gait adds to the odds of the same mode. It settles idling, and tells no more of
# riding than the features do.
_ODDS_OF_GAIT = {"idle": 30, "walk": 2}


@dataclass(frozen=True)
class Recorded:
    steps: Steps
    shakes: pl.DataFrame
    samples: pl.DataFrame


@dataclass(frozen=True)
class Verdicts:
    chances: np.ndarray  # stretches by modes
    sources: pl.Series
    features: pl.DataFrame  # with `sensed_s`
    model: Model
    sensor_model: Model


def judge(
    stretches: pl.DataFrame,
    labels: pl.DataFrame,
    recorded: Recorded,
    methods: Sequence[Method],
    reused: pl.DataFrame,
) -> Verdicts:
    """Labels must not overlap. A stretch's `gait` may be null. What is `reused` is not learned."""
    spans = pl.concat([stretches, labels.rename({"value": "label"})], how="diagonal")
    features = describe(recorded.steps, spans)
    felt, sensed_s = odds_from_shakes(spans, recorded.shakes)
    spans = spans.with_columns(sensed_s=sensed_s)
    rules = odds_from_gps(features) + felt

    # In time order, so that subjects' names shape nothing.
    order = np.lexsort((features["distance_m"], spans["end"], spans["start"]))
    is_label = spans["label"].is_not_null().to_numpy()
    is_open = np.append(covering(stretches, labels) < 0, np.zeros(labels.height, bool))
    is_tracked = features["duration_s"].to_numpy() >= MIN_EXAMPLE_S
    examples = order[(is_label & is_tracked)[order]]
    modes = spans["label"].replace_strict(MODES, range(len(MODES)), default=-1).to_numpy()

    odds, model = TRUST_IN_RULES * rules, testing.too_few(modes[examples])
    learned = odds
    if file := unpacked("gps", reused):
        model, learned = testing.reusing("gps", file), adjusted(file.arrays, features, odds)
    elif not model:
        routes, unlabelled = Routes.of(recorded.steps, spans), order[(is_open & is_tracked)[order]]
        learner = Learner(spans["subject"], modes, features, odds, unlabelled)
        speeds = features["mean_mps"].to_numpy()
        with stage(0, 0.4):
            model, learned = testing.learn(learner, routes, examples, odds, speeds)
    odds = np.where(is_tracked[:, None], learned, odds)

    if file := unpacked("sensors", reused):
        sensor_model = testing.reusing("sensors", file)
    else:
        with stage(0.4, 1):
            labelled = order[is_label[order]]
            sensor_model = learn_from_sensors(spans, labelled, odds, recorded.samples, methods)
    if file := unpacked("sensors", sensor_model.weights):
        odds = with_sensors(file, spans, odds, recorded.samples)

    for gait, added in _ODDS_OF_GAIT.items():
        odds[spans["gait"].eq_missing(gait).to_numpy(), MODES.index(gait)] += added
    odds[is_label] = 30 * np.eye(len(MODES))[modes[is_label]]
    if len(examples):
        odds += route_odds(Routes.of(recorded.steps, spans, apart=True), examples, modes[examples])
    counted = is_open | is_label
    odds += habit_odds(odds, spans["subject"], counted)
    sources = np.select(
        [sensor_model.in_use & (sensed_s >= MIN_SENSED_S), model.in_use & is_tracked],
        ["sensor model", "gps model"],
        "rules",
    )
    asked, features = slice(stretches.height), features.with_columns(sensed_s=sensed_s)
    chances = softmax(odds[asked], axis=1)
    return Verdicts(chances, pl.Series(sources[asked]), features[asked], model, sensor_model)
