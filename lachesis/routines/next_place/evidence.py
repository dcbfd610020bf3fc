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
    FADED_VISITS,
    LATELY,
    AFTER_THESE_TWO,
    AT_THIS_TIME,
    FROM_HERE_AT_THIS_TIME,
    FROM_HERE_ON_THIS_WEEKDAY,
    HOURS_SPENT,
    FIRST_OF_A_DAY,
    LIKE_MOVES,  # recent, from here and at this time, all at once
) = range(11)
COUNTS = 11
FEATURES = COUNTS + 1  # `VISITS` gives way to `FADED_VISITS`; recency and distance are added
# Each count is taken to start from this. A first visit says much where it is small.
FLOORS = np.ones(COUNTS)
FLOORS[[FADED_VISITS, HOURS_SPENT, FIRST_OF_A_DAY]] = 0.2
# A visit this many moves ago has faded to half. It fades as 1 ÷ age, so old haunts are not lost.
FADING_MOVES = 5
HALF_LIFE_S, HALF_LIFE_MOVES = 7 * DAY_S, 60
# What an unlike move still counts for, and the weight below which like moves say nothing.
UNLIKE, FAINTEST = 0.15, 0.01
LIKE_TIME_S = 2 * HOUR_S
USUAL_TRIP_S = HOUR_S / 2
LONG_STAY_S = 10 * HOUR_S
NIGHT_S = 6 * HOUR_S
# The moments of a visit: its real ends, when its own row has it leave, and then reach the next.
ARRIVED, LEFT, LEAVES, ARRIVES = range(4)


@dataclass(frozen=True)
class Evidence:
    """Row t is about the move after visit t. The last row's is yet to come."""

    leaves_s: Floats  # when each row takes its own visit to end
    candidates: Integers  # visits × CANDIDATES, padded with NO_PLACE
    visits: Floats  # to each candidate so far
    moves: Floats  # of those, from the row's place
    features: np.ndarray  # visits × CANDIDATES × FEATURES
    answer: Integers  # the column of the place that came next, or NO_PLACE

    @classmethod
    def of(cls, itinerary: Itinerary, leaves_s: Floats) -> Self:
        place, rows = itinerary.place, len(itinerary.place)
        candidates = np.full((rows, CANDIDATES), NO_PLACE)
        counts, last = np.zeros((rows, CANDIDATES, COUNTS)), np.zeros((rows, CANDIDATES), np.int64)
        times = itinerary.arrived_s, itinerary.left_s, leaves_s, leaves_s + USUAL_TRIP_S
        day, time_s = np.divmod(np.array(times) - itinerary.arrived_s + itinerary.clock_s, DAY_S)
        _count(place, *times[:3], day % 7, time_s, candidates, counts, last)
        ago = np.arange(rows)[:, None] - last
        away = itinerary.points[candidates] - itinerary.points[place, None]
        others = [-np.log1p(ago), -np.log1p(np.linalg.norm(away, axis=2) / 1000)]
        features = np.dstack([np.log1p(counts / FLOORS)[..., VISITS + 1 :], *others])
        came = candidates == np.append(place[1:], len(place))[:, None]
        answer = np.where(came.any(axis=1), came.argmax(axis=1), NO_PLACE)
        visits, moves = counts[..., VISITS].copy(), counts[..., FROM_HERE].copy()
        return cls(leaves_s, candidates, visits, moves, features.astype(np.float32), answer)

    @property
    def possible(self) -> np.ndarray:
        return self.candidates != NO_PLACE

    def lessons(self, until: int) -> Integers:
        """The rows before `until` that can be learned from: a new place teaches no ranking."""
        return np.flatnonzero(self.answer[:until] != NO_PLACE)


@njit(cache=True, nogil=True)
def _count(
    place: Integers,
    arrived_s: Floats,
    left_s: Floats,
    leaves_s: Floats,
    weekday: Floats,
    time_s: Floats,
    candidates: Integers,
    counts: Floats,
    last: Integers,
) -> None:
    known, recent = 0, 0.5 ** (np.arange(len(place)) / HALF_LIFE_MOVES)
    for now in range(len(place)):
        here, known = place[now], max(known, place[now] + 1)
        tally, latest = np.zeros((known, COUNTS)), np.zeros(known, np.int64)
        for then in range(now):
            row, latest[place[then]] = tally[place[then]], then
            alike = _alike(weekday, time_s, (ARRIVES, now), (ARRIVED, then))
            faded = 1 / (1 + (now - then) / FADING_MOVES)
            row[VISITS] += 1
            row[FADED_VISITS] += faded
            row[LATELY] += np.exp2((left_s[then] - leaves_s[now]) / HALF_LIFE_S)
            row[AT_THIS_TIME] += alike
            row[HOURS_SPENT] += min(left_s[then] - arrived_s[then], LONG_STAY_S) / (2 * HOUR_S)
            if then == 0 or arrived_s[then] - left_s[then - 1] > NIGHT_S:
                row[FIRST_OF_A_DAY] += faded
            if then == 0:
                continue
            from_here = place[then - 1] == here
            alike = _alike(weekday, time_s, (LEAVES, now), (LEFT, then - 1))
            row[LIKE_MOVES] += (
                recent[now - then] * (UNLIKE + from_here) * (UNLIKE + alike) / FAINTEST
            )
            if from_here:
                row[FROM_HERE] += 1
                row[FROM_HERE_AT_THIS_TIME] += alike
                if weekday[LEAVES, now] == weekday[LEFT, then - 1]:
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
def _alike(weekday: Floats, time_s: Floats, one: tuple[int, int], other: tuple[int, int]) -> float:
    """1 for the same time on the same kind of day, and less for others."""
    apart_s = DAY_S / 2 - abs(abs(time_s[one] - time_s[other]) - DAY_S / 2)
    same_kind = (weekday[one] >= SATURDAY) == (weekday[other] >= SATURDAY)
    return math.exp(-0.5 * (apart_s / LIKE_TIME_S) ** 2) * (1 if same_kind else 0.25)
