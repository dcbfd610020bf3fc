"""A: how a subject goes from place to place during each interval.

It is never dense. Beside the moves that were counted, a subject may stay, or jump to a place drawn
from one distribution for the slot. Those two are set so that they alone would carry each π to the
next, with no more moves than the subject makes.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import coo_array, csr_array

from lachesis.routines.calendar import HOUR_S, Calendar, Floats, Integers, counting_up
from lachesis.routines.history import History

# Two slots this close tell of the time between them, which is usually a trip.
LONGEST_TRIP_S = 4 * HOUR_S
# Staying and jumping count for as much as this many observed transitions from a place.
PRIOR_TRANSITIONS = 4.0
MOST_PERSISTENT = 0.999


class Transitions(NamedTuple):
    """A[k, i, j] = counted[interval[k], i, j] + stay[k, i]·(i = j) + jump[k, i]·landing[k, j]."""

    interval: Integers
    # The counted part in compressed rows, of which interval × states + i is place i's.
    starts: Integers
    ends_at: Integers
    counted: Floats
    stay: Floats
    jump: Floats
    landing: Floats

    def during(self, slot_of_week: int) -> Floats:
        """One slot's table, written out."""
        states = self.stay.shape[1]
        first = self.interval[slot_of_week] * states
        counted = csr_array(
            (self.counted, self.ends_at, self.starts), (len(self.starts) - 1, states)
        )
        jumps = np.outer(self.jump[slot_of_week], self.landing[slot_of_week])
        return counted[first : first + states].toarray() + np.diag(self.stay[slot_of_week]) + jumps


def trip_slots(calendar: Calendar) -> int:
    return max(LONGEST_TRIP_S // calendar.slot_s, 1)


def count_moves(
    history: History, state: Integers, weight: Floats, states: int, calendar: Calendar
) -> csr_array:
    """Rows are interval × states + origin. A move is spread over the slots in which it may lie."""
    before = np.flatnonzero(history.follows_within(trip_slots(calendar)))
    apart = history.slot[before + 1] - history.slot[before]
    pair, step = counting_up(apart)
    before, apart = before[pair], apart[pair]
    first = calendar.intervals[(history.slot[before] + step) % calendar.per_week] * states
    origin, end, share = state[before], state[before + 1], weight[before] / apart
    counts = np.concatenate([share, share * (apart - 1 - step), share * step])
    rows = np.concatenate([first + origin, first + origin, first + end])
    columns, some = np.concatenate([end, origin, end]), counts > 0
    shape = ((calendar.intervals.max() + 1) * states, states)
    return coo_array((counts[some], (rows[some], columns[some])), shape).tocsr()


def transitions(moves: csr_array, pi: Floats, calendar: Calendar) -> Transitions:
    interval, states = calendar.intervals, pi.shape[1]
    row = np.repeat(np.arange(moves.shape[0]), np.diff(moves.indptr))
    seen = np.bincount(row, moves.data, moves.shape[0])
    seen_in_slot = seen.reshape(-1, states)[interval]
    following = np.roll(pi, -1, axis=0)

    can_stay = np.minimum(following / pi, 1)
    could = (can_stay * seen_in_slot / np.bincount(interval)[interval, None]).sum(axis=0)
    did = np.bincount(moves.indices, moves.data * (moves.indices == row % states), states)
    usual = (did.sum() + 1) / (could.sum() + 2)
    persistence = (did + PRIOR_TRANSITIONS * usual) / (could + PRIOR_TRANSITIONS)
    stay = can_stay * np.minimum(persistence, MOST_PERSISTENT)
    landing = following - pi * stay

    rest = PRIOR_TRANSITIONS / (seen_in_slot + PRIOR_TRANSITIONS)
    return Transitions(
        interval,
        moves.indptr.astype(np.int64),
        moves.indices.astype(np.int64),
        moves.data / (seen[row] + PRIOR_TRANSITIONS),
        rest * stay,
        rest * (1 - stay),
        landing / landing.sum(axis=1, keepdims=True),
    )


def forward(
    pi: Floats, a: Transitions, b: csr_array, slot: Integers, state: Integers, fresh: np.ndarray
) -> Floats:
    """The probability of each observation given those before it, back to the last `fresh` one."""
    seen_as = b.tocsc()
    sources = seen_as.indptr.astype(np.int64), seen_as.indices.astype(np.int64), seen_as.data
    return _forward(pi, *a, *sources, slot.copy(), state, fresh)


@njit(cache=True, nogil=True)
def _forward(
    pi: Floats,
    interval: Integers,
    starts: Integers,
    ends_at: Integers,
    counted: Floats,
    stay: Floats,
    jump: Floats,
    landing: Floats,
    source_starts: Integers,
    sources: Integers,
    confusion: Floats,
    slot: Integers,
    state: Integers,
    fresh: np.ndarray,
) -> Floats:
    per_week, states = pi.shape
    likelihood, belief, ahead = np.zeros(len(slot)), np.zeros(states), np.zeros(states)
    for row in range(len(slot)):
        if fresh[row]:
            for i in range(states):
                belief[i] = pi[slot[row] % per_week, i]
        else:
            for passed in range(slot[row - 1], slot[row]):
                k, jumping = passed % per_week, 0.0
                for i in range(states):
                    jumping += belief[i] * jump[k, i]
                for i in range(states):
                    ahead[i] = belief[i] * stay[k, i] + jumping * landing[k, i]
                for i in range(states):
                    if belief[i]:
                        origin = interval[k] * states + i
                        for at in range(starts[origin], starts[origin + 1]):
                            ahead[ends_at[at]] += belief[i] * counted[at]
                belief, ahead = ahead, belief
        ahead[:] = 0
        first, last = source_starts[state[row]], source_starts[state[row] + 1]
        for at in range(first, last):
            likelihood[row] += belief[sources[at]] * confusion[at]
        for at in range(first, last):
            ahead[sources[at]] = belief[sources[at]] * confusion[at] / likelihood[row]
        belief, ahead = ahead, belief
    return likelihood


def drawn(tables: Floats, rows: Integers, random: np.random.Generator) -> Integers:
    """A column for each of `rows`, with the probabilities that this row of `tables` gives."""
    columns = tables.shape[1]
    found = tables.cumsum().searchsorted(rows + random.random(len(rows)))
    return (found - rows * columns).clip(0, columns - 1)


def walk(pi: Floats, a: Transitions, weeks: int, random: np.random.Generator) -> Integers:
    """The states of one unbroken chain, from a Monday's first slot."""
    of_week = np.arange(weeks * len(pi)) % len(pi)
    first = drawn(pi, of_week[:1], random)[0]
    landings, luck = drawn(a.landing, of_week, random), random.random(len(of_week))
    return _walk(first, a.interval, a.starts, a.ends_at, a.counted, a.stay, landings, luck)


@njit(cache=True, nogil=True)
def _walk(
    here: int,
    interval: Integers,
    starts: Integers,
    ends_at: Integers,
    counted: Floats,
    stay: Floats,
    landings: Integers,
    luck: Floats,
) -> Integers:
    per_week, states = stay.shape
    path = np.empty(len(luck), np.int64)
    for slot in range(len(luck)):
        path[slot], k = here, slot % per_week
        left, origin = luck[slot] - stay[k, here], interval[k] * states + here
        if left >= 0:
            here = landings[slot]
            for at in range(starts[origin], starts[origin + 1]):
                left -= counted[at]
                if left < 0:
                    here = ends_at[at]
                    break
    return path
