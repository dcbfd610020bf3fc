"""When a visit will end, from how earlier ones to the same place did."""

import numpy as np

from lachesis.routines.calendar import DAY_S, SATURDAY, Floats, Integers
from lachesis.routines.next_place.evidence import LIKE_TIME_S
from lachesis.routines.next_place.itinerary import Itinerary

QUANTILES = np.array([0.1, 0.5, 0.9])
VISITS_SCORED = 50  # the latest


def stay_s(itinerary: Itinerary, visit: int, so_far_s: float = 0, *, timed: bool) -> Floats:
    """A short, a middling and a long guess at its length.

    If `timed`, visits that began at a like time count the most. Some places are left after a while,
    and others at a time of day: whichever reading makes those visits agree better is used.
    """
    like = _precedents(itinerary, visit)
    then_s, now_s = itinerary.clock_s[like], itinerary.clock_s[visit]
    lengths_s = lasted_s = itinerary.left_s[like] - itinerary.arrived_s[like]
    weight = np.ones(len(like))
    if timed:
        later_s = (then_s - now_s + DAY_S / 2) % DAY_S - DAY_S / 2
        weight = (np.exp(-0.5 * (later_s / LIKE_TIME_S) ** 2) + 0.01) * _like_days(then_s, now_s)
        lengths_s = min(lasted_s, lasted_s + later_s, key=lambda each: _spread(each, weight))
    if (longer := lengths_s > so_far_s).any():
        return _quantiles(lengths_s[longer], weight[longer])
    # It has outlasted them all, so it ends when their times of day next come round.
    lengths_s = so_far_s + (then_s + lasted_s - now_s - so_far_s) % DAY_S
    return _quantiles(lengths_s, _like_days(then_s + lasted_s, now_s + lengths_s))


def keeps_time(itinerary: Itinerary) -> bool:
    """Whether the clock helped to foresee the earlier visits. For most animals it does not."""
    visits = np.arange(1, itinerary.earlier)
    return _error_s(itinerary, visits, timed=True) <= _error_s(itinerary, visits, timed=False)


def foreseen_s(itinerary: Itinerary, *, timed: bool) -> Floats:
    """When each visit ended, but for the held-out ones when it was expected to, on arrival."""
    leaves_s = itinerary.left_s.copy()
    for visit in range(itinerary.earlier, itinerary.moves):
        leaves_s[visit] = itinerary.arrived_s[visit] + stay_s(itinerary, visit, timed=timed)[1]
    return leaves_s


def later_error_s(itinerary: Itinerary, *, timed: bool) -> float:
    return _error_s(itinerary, np.arange(itinerary.earlier, itinerary.moves), timed=timed)


def _error_s(itinerary: Itinerary, visits: Integers, *, timed: bool) -> float:
    """The median error of guesses made on arrival."""
    visits = visits[-VISITS_SCORED:]
    guesses_s = [stay_s(itinerary, visit, timed=timed)[1] for visit in visits]
    lasted_s = itinerary.left_s[visits] - itinerary.arrived_s[visits]
    return float(np.median(np.abs(lasted_s - guesses_s)).round())


def _precedents(itinerary: Itinerary, visit: int) -> Integers:
    """Earlier visits to the place or, if it is new, earlier first visits to any."""
    earlier = itinerary.place[:visit]
    same = np.flatnonzero(earlier == itinerary.place[visit])
    return same if len(same) else np.unique(earlier, return_index=True)[1]


def _like_days(clock_s: Floats, other_s: Floats) -> Floats:
    day, other = clock_s // DAY_S % 7, other_s // DAY_S % 7
    return 1.0 + 2 * ((day >= SATURDAY) == (other >= SATURDAY)) + 6 * (day == other)


def _quantiles(values: Floats, weight: Floats) -> Floats:
    order = values.argsort()
    passed = weight[order].cumsum()
    return values[order][passed.searchsorted(QUANTILES * passed[-1])]


def _spread(values: Floats, weight: Floats) -> float:
    return float(weight @ np.abs(values - _quantiles(values, weight)[1]))
