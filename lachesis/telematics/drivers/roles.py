"""Gathers the votes on each drive into a role, and scores them against corrections."""

import numpy as np
import polars as pl

from lachesis.analyses.models import scorecard
from lachesis.learning.supervision import report
from lachesis.tables.labels import UNKNOWN, label_of
from lachesis.telematics.drivers.context import PERHAPS_TRAIN
from lachesis.telematics.drivers.mixture import Background
from lachesis.telematics.drivers.signals import MIN_MOVING_S, unpacked
from lachesis.telematics.drivers.style import MIN_HISTORY, PRIOR, Rival, Style, Votes

THRESHOLD = 0.5
# Where context and style disagree, a score this near to the threshold settles nothing.
UNDECIDED = 0.15
# In log-odds. Many people drive alike, so the usual style says less than a strange one.
STYLE_EVIDENCE = (-1.5, 5.0)

NO_MOTION = (
    f"Style needs {MIN_MOVING_S} s of driving recorded by sensors, or by GPS every few seconds."
)
_STYLE_COLUMNS = ("style_score", "forest_score", "mixture_score", "earlier", "style_x", "style_y")
_CONTEXT, _STYLE, _SCORE = pl.col("context_score"), pl.col("style_score"), pl.col("passenger_score")


def with_corrections(drives: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Adds the row of each drive's `label`, and its `corrected` role."""
    rows = label_of(drives, labels)
    return drives.with_columns(label=rows, corrected=labels["value"].gather(rows))


def with_style_votes(
    drives: pl.DataFrame, fingerprints: pl.DataFrame, background: Background, rival: Rival
) -> pl.DataFrame:
    """Adds style's votes to drives that have the context's, and their corrections."""
    found = np.full((drives.height, len(_STYLE_COLUMNS)), np.nan)
    known = (
        drives.with_row_index("row")
        .join(fingerprints, ["subject", "start"])
        .sort("start")
        .select(
            *("row", "subject", "recorder", "fingerprint", _CONTEXT),
            correction=(pl.col("corrected") == "passenger").cast(pl.Float64),
        )
    )
    subjects = known.partition_by("subject")
    for done, own in enumerate(subjects):
        report(done / len(subjects), "Scoring drives")
        found[own["row"], -2:] = _flattened(background.points(unpacked(own["fingerprint"])))
        # Recorders show one style differently, so each has a history of its own.
        for alike in own.partition_by("recorder"):
            given = (alike[name].to_numpy() for name in ("correction", "context_score"))
            style = Style(unpacked(alike["fingerprint"]), background, rival, *given)
            earlier = np.cumsum([0, *~style.known_lift[:-1]]).tolist()
            for row, count in zip(alike["row"], earlier, strict=True):
                found[row, :4] = *(style.take_next() or Votes(np.nan, np.nan, np.nan)), count
    return drives.hstack(pl.DataFrame(found, _STYLE_COLUMNS, orient="row").fill_nan(None))


def without_style_votes(drives: pl.DataFrame) -> pl.DataFrame:
    return drives.with_columns(pl.lit(None, pl.Float64).alias(name) for name in _STYLE_COLUMNS)


def decide(votes: pl.DataFrame, *, by_style: bool) -> pl.DataFrame:
    """Adds the rest of `ROLES`. `by_style` is whether style was asked to vote."""
    evidence = (_logit(_STYLE) - _logit(pl.lit(PRIOR))).clip(*STYLE_EVIDENCE)
    both = 1 / (1 + (-_logit(_CONTEXT) - evidence).exp())
    torn = (_role(_CONTEXT) != _role(_STYLE)) & ((_SCORE - THRESHOLD).abs() < UNDECIDED)
    # A train may be ridden in the usual style, but is never driven.
    doubted = pl.col("context_reason").eq_missing(PERHAPS_TRAIN) & (_SCORE < THRESHOLD)
    # What decided is said first.
    by_context, style = pl.col("context_reason"), _style_reason() if by_style else None
    style_leads = _CONTEXT.is_null() & _STYLE.is_not_null() & ~doubted
    inferred = votes.with_columns(
        passenger_score=pl.coalesce(both, _CONTEXT, _STYLE),
        source=pl.when(both.is_not_null())
        .then(pl.lit("combined"))
        .when(_CONTEXT.is_not_null())
        .then(pl.lit("context"))
        .when(_STYLE.is_not_null())
        .then(pl.lit("style")),
    ).with_columns(
        inferred_role=pl.when(torn | doubted)
        .then(None)
        .otherwise(_role(_SCORE))
        .fill_null(UNKNOWN),
        reason=pl.concat_str(
            pl.when(torn).then(pl.lit("Context and style disagree.")),
            pl.when(style_leads).then(style).otherwise(by_context),
            pl.when(style_leads).then(by_context).otherwise(style),
            separator=" ",
            ignore_nulls=True,
        ),
    )
    corrected = pl.col("corrected")
    by_hand = pl.when(corrected.is_not_null())
    return inferred.with_columns(
        role=pl.coalesce(corrected, "inferred_role"),
        passenger_score=pl.coalesce((corrected == "passenger").cast(pl.Float64), _SCORE),
        source=by_hand.then(pl.lit("label")).otherwise("source"),
        reason=by_hand.then(pl.format("Marked as {}.", corrected)).otherwise("reason"),
    ).with_columns(
        confidence=pl.when(pl.col("role") != UNKNOWN).then(pl.max_horizontal(_SCORE, 1 - _SCORE))
    )


def against_corrections(roles: pl.DataFrame, method: str) -> pl.DataFrame:
    """Each method's precision and recall on corrected drives. No vote counts as a miss."""
    checked = roles.drop_nulls("corrected")
    voters = {"combined": ("context", "forest", "mixture", "style"), "style": ("forest", "mixture")}
    answers = checked.select(
        *(_role(pl.col(f"{name}_score")).alias(name) for name in voters.get(method, ())),
        pl.col("inferred_role").alias(method),
    )
    return scorecard(checked["corrected"], answers.to_dict())


def unmatched(labels: pl.DataFrame, drives: pl.DataFrame) -> pl.DataFrame:
    """Corrections that apply to no drive, as when a trip is no longer taken to be by car."""
    return labels.filter(~pl.int_range(pl.len()).is_in(drives["label"].drop_nulls().implode()))


def _style_reason() -> pl.Expr:
    earlier = pl.col("earlier").cast(pl.Int64)
    too_few = f"Style needs {MIN_HISTORY} earlier drives recorded the same way, and has {{}}."
    unlike = "The style is unlike that of {} earlier drives, as it can also be in another car."
    return (
        pl.when(earlier.is_null())
        .then(pl.lit(NO_MOTION))
        .when(_STYLE.is_null())
        .then(pl.format(too_few, earlier))
        .when(_STYLE >= THRESHOLD)
        .then(pl.format(unlike, earlier))
        .otherwise(pl.format("The style is like that of {} earlier drives.", earlier))
    )


def _role(score: pl.Expr) -> pl.Expr:
    passenger = pl.when(score >= THRESHOLD).then(pl.lit("passenger"))
    return passenger.when(score < THRESHOLD).then(pl.lit("driver"))


def _logit(score: pl.Expr) -> pl.Expr:
    return (score / (1 - score)).log()


def _flattened(points: np.ndarray) -> np.ndarray:
    """The first two principal components, each pointing the way of its largest part."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, [-1, -2]]
    return centred @ (axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]]))
