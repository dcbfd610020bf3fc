"""Compares the methods on a subject's later moves, and uses the combination that wins."""

from collections.abc import Mapping
from itertools import combinations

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


def scores(chances: Mapping[str, Floats], answer: Integers, used: tuple[str, ...]) -> pl.DataFrame:
    """A move to a new place is a miss for every method. The last row has no answer yet."""
    hits = {name: ranked(each[:-1]) == answer[:-1, None] for name, each in chances.items()}
    return pl.DataFrame(
        {
            "method": name,
            "moves": len(hit),
            "top_1": hit[:, 0].mean(),
            "top_5": hit[:, :5].any(axis=1).mean(),
            "in_use": name in (*used, COMBINED),
        }
        for name, hit in hits.items()
    )
