"""Where spans went, as the small cells that they crossed at more than a walking pace."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lachesis.tables.labels import MODES
from lachesis.telematics.modes.features import WALKING_MPS
from lachesis.telematics.modes.spans import members, rows_within
from lachesis.telematics.modes.waypoints import Steps

CELL_M = 60
_CELLS_ACROSS = 1 << 18


def cubes_along(steps: Steps, spans: pl.DataFrame) -> pl.Series:
    """For each span, the list of the cubes of space that it rode through."""
    first, end = rows_within(spans, steps.waypoints)
    rows, span = members(first, end - 1)
    riding = steps.metres[rows] > WALKING_MPS * steps.seconds[rows]
    cubes = (steps.points[rows[riding]] // CELL_M).astype(np.int64) @ _CELLS_ACROSS ** np.arange(3)
    pairs = pl.DataFrame({"span": span[riding], "cubes": cubes})
    lists = pairs.group_by("span").agg(pl.col("cubes").unique(maintain_order=True))
    every = pl.DataFrame({"span": np.arange(spans.height)})
    return every.join(lists, "span", how="left", maintain_order="left")["cubes"].fill_null([])


@dataclass(frozen=True)
class Routes:
    """Pairs of a span and a cell. Cells are numbered from 0."""

    span: np.ndarray
    cell: np.ndarray
    spans: int
    cells: int

    @classmethod
    def of(cls, spans: pl.DataFrame, apart: bool = False) -> Self:
        """From spans' `cubes`. If subjects are kept `apart`, no two of them share a cell."""
        span = np.repeat(np.arange(spans.height), spans["cubes"].list.len().to_numpy())
        cubes = spans["cubes"].explode().drop_nulls()
        cell = cubes.rank("dense").to_numpy().astype(np.int64) - 1
        if apart:
            subject = spans["subject"].rank("dense").to_numpy()[span]
            cell = np.unique(cell * spans.height + subject, return_inverse=True)[1]
        return cls(span, cell, spans.height, cell.max(initial=-1) + 1)

    def tally(self, spans: np.ndarray, modes: np.ndarray) -> np.ndarray:
        """Cells by modes: how often these spans, which have these modes, crossed each."""
        mode_of = np.full(self.spans, -1)
        mode_of[spans] = modes
        mode = mode_of[self.span]
        slots = (self.cell * len(MODES) + mode)[mode >= 0]
        return np.bincount(slots, minlength=self.cells * len(MODES)).reshape(-1, len(MODES))

    def mean(self, of_pairs: np.ndarray) -> np.ndarray:
        """Along each span's route. A very short route gets less than the mean."""
        lengths = np.bincount(self.span, minlength=self.spans)
        return np.bincount(self.span, of_pairs, self.spans) / (lengths + 1)


class Rails:
    """How much of each span ran where labelled legs were trains, and not anything else.

    Labelled spans come in folds, and no fold vouches for its own spans.
    """

    def __init__(self, routes: Routes, folds: Sequence[np.ndarray], modes: np.ndarray) -> None:
        self.routes, self.fold_of = routes, np.full(routes.spans, -1)
        # For each fold, its votes for trains and for all modes in each cell.
        self.votes = np.empty((len(folds), 2, routes.cells), np.float32)
        for number, fold in enumerate(folds):
            tally = np.log1p(routes.tally(fold, modes[fold]), dtype=np.float32)
            self.votes[number] = tally[:, MODES.index("train")], tally.sum(axis=1)
            self.fold_of[fold] = number

    def without(self, left_out: int | None = None) -> np.ndarray:
        votes, fold, cell = self.votes.copy(), self.fold_of[self.routes.span], self.routes.cell
        if left_out is not None:
            votes[left_out] = 0
        trains, rides = votes.sum(axis=0)[:, cell] - (fold >= 0) * votes[fold, :, cell].T
        return self.routes.mean(trains / (rides + 0.5))
