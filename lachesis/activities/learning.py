"""Learns activities from checked episodes, by logistic regression."""

import math

import numpy as np
import polars as pl

from lachesis.activities.tables import WEIGHTS
from lachesis.analyses.models import SCORECARD, TRAINED_ON, Model, left_out, scorecard
from lachesis.errors import InputError

FEATURES_VERSION = 1
MIN_EXAMPLES = 5
LEARNED, INVERSE_SQUARE = "learned", "inverse square"
DURATION_ALONE, COMMONEST = "duration alone", "always the commonest"
CONSTANT = "constant"
# Followed by an activity, this names the column of its share in the inverse-square model.
POI_SHARE = "POI share: "
UNSEEN_APPROACH_M = 1_000

_ARRIVAL = pl.col("arrival_hour") * (2 * math.pi / 24)
FEATURES = {
    "log hours": (pl.col("episode_s") / 3_600).log1p(),
    "log nights": pl.col("nights").log1p(),
    "log returns": pl.col("returns").log1p(),
    "night share": (pl.col("night_s") / pl.col("episode_s")).fill_nan(0),
    "arrival at midnight": _ARRIVAL.cos(),
    "arrival at dawn": _ARRIVAL.sin(),
    # A hunt ends a long walk, and a bed lies beside something that holds the animal for longer.
    "log approach": (pl.col("came_from_m").fill_null(UNSEEN_APPROACH_M) + 100).log(),
    "log hours close by": (pl.col("rival_s") / 3_600).log1p(),
}


def fit(examples: pl.DataFrame) -> Model:
    """Learn from checked episodes in time order, and test on subjects left out.

    Beside an episode's columns, they have POI shares, `poi_activity` and the true `activity`.
    """
    truth = examples["activity"]
    if len(common(truth)) < 2:
        nothing = SCORECARD.to_frame(), TRAINED_ON.to_frame(), WEIGHTS.to_frame()
        return Model(FEATURES_VERSION, False, _what_is_missing(truth), *nothing)
    shares = [name for name in examples.columns if name.startswith(POI_SHARE)]
    names = [*FEATURES, *(name for name in shares if examples[name].sum())]
    unanswered = pl.repeat(None, len(truth), dtype=pl.String, eager=True)
    answers = {LEARNED: unanswered.clone(), INVERSE_SQUARE: examples["poi_activity"]}
    answers |= {DURATION_ALONE: unanswered.clone(), COMMONEST: unanswered.clone()}
    for test in left_out(examples["subject"]):
        training, rows = examples.filter(~test), test.arg_true()
        answers[COMMONEST].scatter(rows, training["activity"].mode().min())
        for method, used in (LEARNED, names), (DURATION_ALONE, names[:1]):
            if training["activity"].n_unique() > 1:
                chances = _chances(_weights(training, used), examples[rows])
                answers[method].scatter(rows, chances.filter(rank=1)["activity"])

    card = scorecard(truth, answers)
    mean_f1 = dict(card.group_by("method").agg(pl.mean("f1")).rows())
    in_use = mean_f1[LEARNED] > max(mean_f1[INVERSE_SQUARE], mean_f1[COMMONEST])
    trained_on = examples.group_by("subject").agg(examples=pl.len()).sort("subject")
    tested = "subjects" if len(trained_on) > 1 else "stretches of time"
    note = f"Learned from {len(truth):,} checked episodes, and tested on {tested} left out."
    if not in_use:
        note += " It is not used, as it did no better than the POIs or the commonest activity."
    elif mean_f1[DURATION_ALONE] >= mean_f1[LEARNED]:
        note += " Duration alone did as well or better, so the other features add nothing yet."
    if rare := sorted(set(truth) - set(common(truth))):
        note += f" Not learned, with fewer than {MIN_EXAMPLES} each: {', '.join(rare)}."
    return Model(FEATURES_VERSION, in_use, note, card, trained_on, _weights(examples, names))


def apply(model: Model, episodes: pl.DataFrame) -> pl.DataFrame:
    """The `share` and `rank` of each learned `activity`, for each `row` of the episodes."""
    if model.features_version != FEATURES_VERSION:
        raise InputError("This model was learned from other features. Run the analysis again.")
    return _chances(model.weights, episodes)


def common(activities: pl.Series) -> list[str]:
    """Those that occur often enough to be learned."""
    counts = activities.drop_nulls().value_counts().rows()
    return [name for name, count in counts if count >= MIN_EXAMPLES]


def _what_is_missing(truth: pl.Series) -> str:
    counts = truth.value_counts().sort("count", "activity", descending=[True, False]).head(5).rows()
    have = ", ".join(f"{count} of {name}" for name, count in counts) or "none"
    return (
        f"Nothing was learned. That takes {MIN_EXAMPLES} checked episodes each of two activities, "
        f"such as kill and no kill. So far: {have}."
    )


def _features(episodes: pl.DataFrame, names: list[str]) -> np.ndarray:
    columns = {name: pl.col(name) for name in episodes.columns} | FEATURES
    wanted = (columns.get(name, pl.repeat(0.0, pl.len())).alias(name) for name in names)
    return episodes.select(wanted).to_numpy()


def _weights(examples: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    from sklearn.linear_model import LogisticRegression

    if len(learnable := common(examples["activity"])) > 1:
        examples = examples.filter(pl.col("activity").is_in(learnable))
    features, truth = _features(examples, names), examples["activity"]
    mean, spread = features.mean(axis=0), np.maximum(features.std(axis=0), 0.05)
    # Half way to equal classes, which is about where F1 peaks for the rarer one.
    counts = truth.value_counts().rows()
    balance = {name: math.sqrt(len(truth) / (len(counts) * count)) for name, count in counts}
    fitted = LogisticRegression(class_weight=balance, max_iter=1_000)
    fitted.fit((features - mean) / spread, truth.to_numpy())
    slopes = fitted.coef_ / spread
    weights = np.column_stack([fitted.intercept_ - slopes @ mean, slopes])
    if len(counts) == 2:
        weights = np.vstack([-weights, weights]) / 2
    rows = [
        (activity, name, weight)
        for activity, own in zip(fitted.classes_, weights.tolist(), strict=True)
        for name, weight in zip([CONSTANT, *names], own, strict=True)
    ]
    return pl.DataFrame(rows, WEIGHTS, orient="row")


def _chances(weights: pl.DataFrame, episodes: pl.DataFrame) -> pl.DataFrame:
    grid = weights.pivot("feature", index="activity", values="weight")
    slopes = grid.drop("activity", CONSTANT)
    odds = _features(episodes, slopes.columns) @ slopes.to_numpy().T + grid[CONSTANT].to_numpy()
    odds = np.exp(odds - odds.max(axis=1, keepdims=True))
    order = np.argsort(-odds, axis=1, kind="stable")
    row, place = np.indices(odds.shape).reshape(2, -1)
    return pl.DataFrame(
        {
            "row": row,
            "activity": grid["activity"].gather(order.ravel()),
            "rank": place + 1,
            "share": (odds / odds.sum(axis=1, keepdims=True))[row, order.ravel()],
        }
    )
