"""Compares the methods on a subject's later moves, and uses the combination that wins."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import polars as pl

from lachesis.routines.calendar import Floats, Integers
from lachesis.routines.next_place.evidence import NO_PLACE

MOST_VISITED, MARKOV, HABITS, LSTM, COMBINED = (
    "most visited",
    "Markov",
    "habits",
    "LSTM",
    "combined",
)
# In nats, so that a few lucky guesses do not unseat the method that usually wins.
HABITS_HEAD_START = 3.0
LEAST_CHANCE = 1e-6


def combine(chances: Mapping[str, Floats], answer: Integers) -> tuple[Floats, tuple[str, ...]]:
    """The chances for each held-out row, and the methods that make up the last row's.

    Each row averages the methods that have done best on the rows before it, so the score of the
    combination is as much held out as theirs.
    """
    teams = [team for size in range(len(chances)) for team in combinations(chances, size + 1)]
    averaged = np.array([np.mean([chances[name] for name in team], axis=0) for team in teams])
    rows = np.arange(len(answer))
    earned = np.log(averaged[:, rows, answer].clip(LEAST_CHANCE)) * (answer != NO_PLACE)
    standing = earned.cumsum(axis=1) - earned
    standing[teams.index((HABITS,))] += HABITS_HEAD_START
    leader = standing.round(9).argmax(axis=0)
    return averaged[leader, rows], teams[leader[-1]]


def ranked(chances: Floats) -> Integers:
    """Columns, the likeliest first."""
    return np.argsort(-chances, axis=-1, kind="stable")


@dataclass(frozen=True)
class Trial:
    """The methods and their combination on the held-out rows. The last has no answer yet."""

    chances: dict[str, Floats]
    answer: Integers
    used: tuple[str, ...]

    @classmethod
    def of(cls, chances: Mapping[str, Floats], answer: Integers) -> Self:
        combined, used = combine(chances, answer)
        return cls({**chances, COMBINED: combined}, answer, used)

    @property
    def new_place_share(self) -> float:
        return float((self.answer[:-1] == NO_PLACE).sum() + 0.5) / len(self.answer)

    def top(self, guesses: int) -> list[float]:
        """How often each method's first guesses held the place. A new place is always a miss."""
        named = (ranked(each[:-1])[:, :guesses] for each in self.chances.values())
        return [(each == self.answer[:-1, None]).any(axis=1).mean() for each in named]


def scores(on_arrival: Trial, on_leaving: Trial, used: tuple[str, ...]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "method": list(on_arrival.chances),
            "moves": len(on_arrival.answer) - 1,
            "top_1": on_arrival.top(1),
            "top_5": on_arrival.top(5),
            "top_1_on_leaving": on_leaving.top(1),
            "top_5_on_leaving": on_leaving.top(5),
        }
    ).with_columns(in_use=pl.col("method").is_in([*used, COMBINED]))
