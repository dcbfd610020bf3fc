"""For each visit, the places that might come next, and what the past says for each.

Of that visit a row knows the place, the arrival and a time of leaving, which may be a guess. It
knows nothing later.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from lachesis.routines.calendar import DAY_S, HOUR_S, SATURDAY, Floats, Integers
from lachesis.routines.next_place.itinerary import Itinerary

CANDIDATES = 40
NO_PLACE = -1
# Each is a count of earlier visits to the candidate, in which some may weigh more than others.
(
    VISITS,
    FROM_HERE,
    LATELY,
    AFTER_THESE_TWO,
    AT_THIS_TIME,
    FROM_HERE_AT_THIS_TIME,
    FROM_HERE_ON_THIS_WEEKDAY,
    HOURS_SPENT,
    FIRST_OF_A_DAY,
    LIKE_MOVES,  # recent, from here and at this time, all at once
) = range(10)
COUNTS = 10
FEATURES = COUNTS + 2
HALF_LIFE_S, HALF_LIFE_MOVES = 7 * DAY_S, 60
# What an unlike move still counts for, and the weight below which like moves say nothing.
UNLIKE, FAINTEST = 0.15, 0.01
LIKE_TIME_S = 2 * HOUR_S
USUAL_TRIP_S = HOUR_S / 2
LONG_STAY_S = 10 * HOUR_S
NIGHT_S = 6 * HOUR_S


@dataclass(frozen=True)
class Evidence:
    """Row t is about the move after visit t. The last row's is yet to come."""

    leaves_s: Floats  # when each row takes its own visit to end
    candidates: Integers  # visits × CANDIDATES, padded with NO_PLACE
    features: np.ndarray  # visits × CANDIDATES × FEATURES
    answer: Integers  # the column of the place that came next, or NO_PLACE

    @classmethod
    def of(cls, itinerary: Itinerary, leaves_s: Floats) -> Self:
        place, rows = itinerary.place, len(itinerary.place)
        candidates = np.full((rows, CANDIDATES), NO_PLACE)
        counts, last = np.zeros((rows, CANDIDATES, COUNTS)), np.zeros((rows, CANDIDATES), np.int64)
        times = itinerary.arrived_s, itinerary.left_s, itinerary.clock_s, leaves_s
        _count(place, *times, candidates, counts, last)
        ago = np.arange(rows)[:, None] - last
        away = itinerary.points[candidates] - itinerary.points[place, None]
        others = [-np.log1p(ago), -np.log1p(np.linalg.norm(away, axis=2) / 1000)]
        features = np.dstack([np.log1p(counts), *others]).astype(np.float32)
        came = candidates == np.append(place[1:], len(place))[:, None]
        answer = np.where(came.any(axis=1), came.argmax(axis=1), NO_PLACE)
        return cls(leaves_s, candidates, features, answer)

    @property
    def possible(self) -> np.ndarray:
        return self.candidates != NO_PLACE

    def count(self, which: int) -> Floats:
        return np.expm1(self.features[..., which].astype(np.float64)).round()

    def lessons(self, until: int) -> Integers:
        """The rows before `until` that can be learned from: a new place teaches no ranking."""
        return np.flatnonzero(self.answer[:until] != NO_PLACE)


@njit(cache=True, nogil=True)
def _count(
    place: Integers,
    arrived_s: Floats,
    left_s: Floats,
    clock_s: Floats,
    leaves_s: Floats,
    candidates: Integers,
    counts: Floats,
    last: Integers,
) -> None:
    known = 0
    for now in range(len(place)):
        here, known = place[now], max(known, place[now] + 1)
        leaving_s = clock_s[now] + leaves_s[now] - arrived_s[now]
        tally, latest = np.zeros((known, COUNTS)), np.zeros(known, np.int64)
        for then in range(now):
            row, latest[place[then]] = tally[place[then]], then
            alike = _alike(leaving_s + USUAL_TRIP_S, clock_s[then])
            row[VISITS] += 1
            row[LATELY] += 0.5 ** ((leaves_s[now] - left_s[then]) / HALF_LIFE_S)
            row[AT_THIS_TIME] += alike
            row[HOURS_SPENT] += min(left_s[then] - arrived_s[then], LONG_STAY_S) / (2 * HOUR_S)
            row[FIRST_OF_A_DAY] += then == 0 or arrived_s[then] - left_s[then - 1] > NIGHT_S
            if then == 0:
                continue
            from_here = place[then - 1] == here
            left_then_s = clock_s[then - 1] + left_s[then - 1] - arrived_s[then - 1]
            alike = _alike(leaving_s, left_then_s)
            recent = 0.5 ** ((now - then) / HALF_LIFE_MOVES)
            row[LIKE_MOVES] += recent * (UNLIKE + from_here) * (UNLIKE + alike) / FAINTEST
            if from_here:
                row[FROM_HERE] += 1
                row[FROM_HERE_AT_THIS_TIME] += alike
                if leaving_s // DAY_S % 7 == left_then_s // DAY_S % 7:
                    row[FROM_HERE_ON_THIS_WEEKDAY] += alike / UNLIKE
                row[AFTER_THESE_TWO] += then > 1 and place[then - 2] == place[now - 1]

        for column in range(min(known - 1, CANDIDATES)):
            best, most = here, 0.0
            for other in range(known):
                row = tally[other]
                promise = row[VISITS] + 3 * row[FROM_HERE] + 6 * row[LATELY]
                if other != here and latest[other] >= 0 and promise > most:
                    best, most = other, promise
            candidates[now, column], last[now, column], latest[best] = best, latest[best], -1
            for which in range(COUNTS):
                counts[now, column, which] = tally[best, which]


@njit(cache=True, nogil=True, inline="always")
def _alike(clock_s: float, other_s: float) -> float:
    """1 for the same time on the same kind of day, and less for others."""
    apart_s = (clock_s - other_s + DAY_S / 2) % DAY_S - DAY_S / 2
    same_kind = (clock_s // DAY_S % 7 >= SATURDAY) == (other_s // DAY_S % 7 >= SATURDAY)
    return math.exp(-0.5 * (apart_s / LIKE_TIME_S) ** 2) * (1 if same_kind else 0.25)
