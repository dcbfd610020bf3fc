"""Tests what was learned on people or trips left out, and decides whether it is used."""

from dataclasses import replace

import numpy as np
import polars as pl

from lachesis.analyses.models import SCORECARD, TRAINED_ON, Model, left_out, scorecard
from lachesis.learning.files import MODEL_FILE, ModelFile
from lachesis.learning.supervision import report
from lachesis.tables.labels import MODES
from lachesis.telematics.modes.habits import habit_odds
from lachesis.telematics.modes.learning import BOLD, CAUTIOUS, Learner
from lachesis.telematics.modes.routes import Rails, Routes
from lachesis.telematics.modes.saving import FEATURES_VERSION, Part, packed
from lachesis.wording import counted

MIN_EXAMPLES = 10
MAX_SHARE_LEFT_OUT = 0.9
LEARNED, RULES, SPEED_ALONE = "Learned from labels", "Rules, with no labels", "Speed alone"


def no_model(note: str) -> Model:
    empty = (schema.to_frame() for schema in (SCORECARD, TRAINED_ON, MODEL_FILE))
    return Model(FEATURES_VERSION, False, note, *empty)


def reusing(part: Part, file: ModelFile) -> Model:
    model = no_model("A model that was trained earlier is in use. It was not tested here.")
    return replace(model, in_use=True, weights=packed(part, file))


def too_few(modes: np.ndarray) -> Model | None:
    if len(modes) >= MIN_EXAMPLES and len(set(modes)) > 1:
        return None
    return no_model(
        f"Learning starts at {MIN_EXAMPLES} labelled legs with GPS, of two modes or more. "
        f"So far: {counted(len(modes), 'leg')} of {counted(len(set(modes)), 'mode')}."
    )


def named(modes: np.ndarray) -> pl.Series:
    return pl.Series("mode", MODES).gather(modes)


def trained_on(subjects: pl.Series) -> pl.DataFrame:
    return subjects.value_counts(name="examples").sort("subject").cast(TRAINED_ON)


def mean_f1(truth: np.ndarray, answers: np.ndarray) -> float:
    """A mode with only a few examples counts for less, or one lucky answer would decide."""
    card = scorecard(named(truth), {"": named(answers)})
    return float(np.average(card["f1"], weights=card["examples"].clip(0, MIN_EXAMPLES)))


def beats(truth: np.ndarray, answers: np.ndarray, rival: np.ndarray, by: float) -> bool:
    """Whether it scores higher, and mends more than it breaks `by` some standard errors."""
    mended = np.sum((answers == truth) & (rival != truth))
    broken = np.sum((answers != truth) & (rival == truth))
    is_clear = mended - broken >= by * np.sqrt(mended + broken)
    return bool(is_clear) and mean_f1(truth, answers) > mean_f1(truth, rival)


def learn(
    learner: Learner, routes: Routes, examples: np.ndarray, rules: np.ndarray, speeds: np.ndarray
) -> tuple[Model, np.ndarray]:
    """The model, and every span's odds: the model's if it is in use, or else the rules'.

    An example's odds are those that it got when left out, so that later tests stay fair.
    """
    subjects, truth = learner.subjects.gather(examples), learner.modes[examples]
    # Someone who gave nearly all the labels cannot be left out, for nothing would be learned.
    by_people = subjects.unique_counts().to_numpy().max() <= MAX_SHARE_LEFT_OUT * len(subjects)
    folds = [mask.to_numpy() for mask in left_out(subjects if by_people else subjects.is_null())]
    rails = Rails(routes, [examples[fold] for fold in folds], learner.modes)
    # What suits one or two people closely may not suit the project's others.
    may_be_bold = subjects.n_unique() >= min(3, learner.subjects.n_unique()) and (
        by_people or learner.subjects.n_unique() == 1
    )
    choices = (CAUTIOUS, BOLD) if may_be_bold else (CAUTIOUS,)
    held_out = {each: np.empty((len(examples), len(MODES))) for each in choices}
    by_speed = np.empty_like(truth)
    for number, fold in enumerate(folds):
        report(number / len(folds), "Testing what the labels teach")
        taught, tested, on_rails = examples[~fold], examples[fold], rails.without(number)
        for boldness, odds in held_out.items():
            odds[fold] = learner.apply(learner.fit(taught, on_rails, boldness), tested, on_rails)
        by_speed[fold] = _nearest_speed(speeds[taught], truth[~fold], speeds[tested])

    def answers(odds: np.ndarray) -> np.ndarray:
        return np.argmax(odds + habit_odds(odds, subjects), axis=1)

    is_bold = may_be_bold and beats(truth, answers(held_out[BOLD]), answers(held_out[CAUTIOUS]), 2)
    boldness = BOLD if is_bold else CAUTIOUS
    given = {
        LEARNED: answers(held_out[boldness]),
        RULES: answers(rules[examples]),
        SPEED_ALONE: by_speed,
    }
    left = "people" if by_people else "stretches of time"
    note = f"Learned from {counted(len(examples), 'labelled leg')}, and tested on {left} left out."
    card = scorecard(named(truth), {method: named(each) for method, each in given.items()})
    model = replace(no_model(note), scorecard=card, trained_on=trained_on(subjects))
    if not beats(truth, given[LEARNED], given[RULES], by=1):
        return replace(
            model, note=f"{note} It is not used: it did not clearly beat the rules."
        ), rules
    on_rails = rails.without()
    weights = learner.fit(examples, on_rails, boldness)
    odds = learner.apply(weights, np.arange(len(rules)), on_rails)
    odds[examples] = held_out[boldness]
    file = ModelFile({}, learner.portable(examples, boldness))
    return replace(model, in_use=True, weights=packed("gps", file)), odds


def _nearest_speed(speeds: np.ndarray, modes: np.ndarray, asked: np.ndarray) -> np.ndarray:
    known = np.unique(modes)
    usual = np.log1p([np.median(speeds[modes == mode]) for mode in known])
    return known[np.abs(np.log1p(asked)[:, None] - usual).argmin(axis=1)]
