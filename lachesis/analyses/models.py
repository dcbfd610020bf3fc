"""What a learning analysis gives: a model as plain tables, and its scores on subjects left out.

Such an analysis has a `fit`, which gives a `Model`, and an `apply`, which takes one.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import polars as pl

from lachesis.analyses.declaration import Kind, Output, Tables

MAX_FOLDS = 10
TIME_FOLDS = 5

# One row. `note` says how the model was tested, or what is missing for there to be one.
CARD = pl.Schema({"features_version": pl.Int64(), "in_use": pl.Boolean(), "note": pl.String()})
TRAINED_ON = pl.Schema({"subject": pl.String(), "examples": pl.Int64()})
# `precision` is null for a label that a method never gave.
SCORECARD = pl.Schema(
    {
        "method": pl.String(),
        "label": pl.String(),
        "examples": pl.Int64(),
        "precision": pl.Float64(),
        "recall": pl.Float64(),
        "f1": pl.Float64(),
    }
)
_SUFFIXES = ("model", "scorecard", "training", "weights")


@dataclass(frozen=True)
class Model:
    features_version: int
    in_use: bool
    note: str
    scorecard: pl.DataFrame
    trained_on: pl.DataFrame
    weights: pl.DataFrame  # the analysis chooses their columns

    @staticmethod
    def outputs(prefix: str, weights: pl.Schema) -> tuple[Output, ...]:
        titles = ("Learned model", "Scorecard", "Training subjects", "Model weights")
        schemas = (CARD, SCORECARD, TRAINED_ON, weights)
        return tuple(
            Output(f"{prefix}_{suffix}", title, Kind.TABLE, columns)
            for suffix, title, columns in zip(_SUFFIXES, titles, schemas, strict=True)
        )

    def to_tables(self, prefix: str) -> dict[str, pl.DataFrame]:
        card = pl.DataFrame([(self.features_version, self.in_use, self.note)], CARD, orient="row")
        tables = (card, self.scorecard, self.trained_on, self.weights)
        return {f"{prefix}_{name}": table for name, table in zip(_SUFFIXES, tables, strict=True)}

    @classmethod
    def from_tables(cls, prefix: str, tables: Tables) -> Self:
        card, scorecard, trained_on, weights = (tables[f"{prefix}_{name}"] for name in _SUFFIXES)
        version, in_use, note = card.row(0)
        return cls(version, in_use, note, scorecard, trained_on, weights)


def left_out(subjects: pl.Series) -> Iterator[pl.Series]:
    """Masks of what to leave out in turn: whole subjects, or stretches of a lone one's time.

    Examples are in time order, which also keeps subjects' names from shaping the folds.
    """
    distinct = subjects.unique(maintain_order=True)
    if len(distinct) > 1:
        folds = subjects.replace_strict(distinct, range(len(distinct))) % MAX_FOLDS
    else:
        folds = pl.int_range(len(subjects), eager=True) * TIME_FOLDS // len(subjects)
    return (folds == fold for fold in folds.unique())


def scorecard(truth: pl.Series, answers: Mapping[str, pl.Series]) -> pl.DataFrame:
    """Each method's scores for each true label. An answer may be null, which is wrong."""
    rows = []
    for method, answered in answers.items():
        for label, examples in truth.value_counts().sort(truth.name).rows():
            given, right = (answered == label).sum(), ((answered == label) & (truth == label)).sum()
            scores = (
                right / given if given else None,
                right / examples,
                2 * right / (given + examples),
            )
            rows.append((method, label, examples, *scores))
    return pl.DataFrame(rows, SCORECARD, orient="row")
