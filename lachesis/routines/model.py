"""A routine: π, A and B over recurring intervals, after Hariharan and Toyama (2004)."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from lachesis.learning.files import ModelFile
from lachesis.routines.calendar import WEEK_S, Calendar, Floats, Integers
from lachesis.routines.history import History
from lachesis.routines.presence import ELSEWHERE, learn_blend, presence
from lachesis.routines.sites import Sites
from lachesis.routines.transitions import (
    Transitions,
    count_moves,
    drawn,
    forward,
    transitions,
    walk,
)

FEATURES_VERSION = 1
MAX_PLACES = 2000
# However old a week is, it counts for this much beside the latest.
LEAST_WEIGHT = 0.05
FEWEST_UNKNOWN_PLACES = 10

_SITES, _SPARSE = tuple(Sites.__annotations__), ("data", "indices", "indptr")
_PARTS = {"places": _SITES, "one_offs": _SITES, "counts": _SPARSE, "moves": _SPARSE}


@dataclass(frozen=True)
class Routine:
    """State 0 is elsewhere, and the others are `places` in order. Tables cover the whole week."""

    calendar: Calendar
    places: Sites
    one_offs: Sites  # the destinations that elsewhere has stood for
    counts: csr_array  # slots of the week × states
    blend: Floats
    moves: csr_array

    @cached_property
    def pi(self) -> Floats:
        return presence(self.counts.toarray(), self.blend, self.calendar)

    @cached_property
    def a(self) -> Transitions:
        return transitions(self.moves, self.pi, self.calendar)

    @cached_property
    def b(self) -> csr_array:
        return self.places.confusion()

    def states(self, destinations: Integers) -> Integers:
        return _states(self.places.destination, destinations)

    def destinations(self, states: Integers) -> pl.Series:
        """Their ids, and null for elsewhere."""
        ids = pl.Series("destination", np.append(0, self.places.destination)[states])
        return ids.scatter(np.flatnonzero(states == ELSEWHERE), None)

    def likeliest(self, slots: Integers) -> Integers:
        """The state of the most likely known place."""
        if not len(self.places):
            return np.full(len(slots), ELSEWHERE)
        return (self.pi[:, 1:].argmax(axis=1) + 1)[slots % self.calendar.per_week]

    def log_likelihoods(self, history: History, *, markovian: bool = False) -> Floats:
        """One for each slot. The Markovian chain starts afresh each week."""
        state = self.states(history.destination)
        week, of_week = np.divmod(history.slot, self.calendar.per_week)
        if markovian:
            fresh = np.append(True, (np.diff(week) != 0) | (np.diff(history.track) != 0))
            likelihood = forward(self.pi, self.a, self.b, history.slot, state, fresh)
        else:
            likelihood = self.pi[of_week, state]
        # Elsewhere is many places. Were it one, a stranger would fit a roamer's routine well.
        unknown = max(len(self.one_offs), FEWEST_UNKNOWN_PLACES)
        return np.log(likelihood / np.where(state == ELSEWHERE, unknown, 1))

    def synthesize(self, weeks: int, random: np.random.Generator, *, markovian: bool) -> Integers:
        """The state in each slot of some weeks in a row."""
        if markovian:
            return walk(self.pi, self.a, weeks, random)
        return drawn(self.pi, np.tile(np.arange(self.calendar.per_week), weeks), random)

    def to_bytes(self) -> bytes:
        arrays = {
            f"{name}.{part}": getattr(getattr(self, name), part)
            for name, parts in _PARTS.items()
            for part in parts
        }
        card = {"analysis": "routine", "features_version": FEATURES_VERSION}
        return ModelFile(card | asdict(self.calendar), arrays | {"blend": self.blend}).to_bytes()

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> Self:
        saved = ModelFile.from_table(table, "routine", FEATURES_VERSION)
        parts = {name: [saved.arrays[f"{name}.{part}"] for part in _PARTS[name]] for name in _PARTS}
        places, one_offs = Sites(*parts["places"]), Sites(*parts["one_offs"])
        counts, moves = (
            csr_array((data, columns, starts), (len(starts) - 1, len(places) + 1))
            for data, columns, starts in (parts["counts"], parts["moves"])
        )
        calendar = Calendar(saved.card["slot_s"], saved.card["cycle"])
        return cls(calendar, places, one_offs, counts, saved.arrays["blend"], moves)


def fit(history: History, sites: Sites, calendar: Calendar, half_life_s: float = np.inf) -> Routine:
    """Fit to at least one slot. A week's weight halves for each `half_life_s` observed after it."""
    known, one_offs = _regular_places(history, calendar)
    state, states = _states(known, history.destination), len(known) + 1
    week, of_week = np.divmod(history.slot, calendar.per_week)
    weight = _recency(week, half_life_s)
    return Routine(
        calendar,
        sites.only(known),
        sites.only(one_offs),
        csr_array((weight, (of_week, state)), (calendar.per_week, states)),
        learn_blend(history.slot, state, weight, calendar),
        count_moves(history, state, weight, states, calendar),
    )


def _regular_places(history: History, calendar: Calendar) -> tuple[Integers, Integers]:
    """The destinations that were seen on more than one day, and the others."""
    ids, which, slots = np.unique(history.destination, return_inverse=True, return_counts=True)
    day, one_day = history.slot // calendar.per_day, np.empty_like(ids)
    one_day[which] = day
    regular = np.bincount(which, day != one_day[which]) > 0
    regular[np.argsort(-slots * regular, kind="stable")[MAX_PLACES:]] = False
    return ids[regular], ids[~regular]


def _states(known: Integers, destinations: Integers) -> Integers:
    row = known.searchsorted(destinations)
    return np.where(np.append(known, -1)[row] == destinations, row + 1, ELSEWHERE)


def _recency(week: Integers, half_life_s: float) -> Floats:
    """Weights that add up to the number of equal ones which would tell as much."""
    weeks, nth = np.unique(week, return_inverse=True)
    weight = np.maximum(0.5 ** ((len(weeks) - 1 - nth) * WEEK_S / half_life_s), LEAST_WEIGHT)
    return weight * weight.sum() / (weight @ weight)
