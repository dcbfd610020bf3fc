"""Freezes a routine after the earlier slots, and holds it against the later ones."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from lachesis.routines.calendar import DAY_S, Calendar, Integers
from lachesis.routines.history import History
from lachesis.routines.model import Routine
from lachesis.routines.presence import ELSEWHERE
from lachesis.routines.transitions import trip_slots

EARLIER_SHARE = 0.7
# Plain counts need a little of these two, or one unforeseen slot would have no likelihood at all.
PLAIN_ANY_TIME, PLAIN_UNKNOWN = 0.002, 0.1
# Weeks are synthesized for the later ones again and again, up to about this many in all.
WEEKS_COMPARED = 60
REAL, MARKOVIAN, NON_MARKOVIAN = "held out", "markovian", "non-markovian"


def split(history: History) -> tuple[History, History]:
    """Each track's earlier slots, and its later ones."""
    sizes = np.bincount(history.track)
    nth = np.arange(len(history)) - (sizes.cumsum() - sizes)[history.track]
    earlier = nth < (EARLIER_SHARE * sizes).astype(int)[history.track]
    return history[earlier], history[~earlier]


def scores(routine: Routine, earlier: History, later: History) -> pl.DataFrame:
    """How often the likeliest place was right, beside two baselines."""
    cells = earlier.slot % routine.calendar.per_week, routine.states(earlier.destination)
    counts = csr_array((np.ones(len(earlier)), cells), routine.counts.shape)
    plain, overall = np.zeros((2, len(routine.blend)))
    plain[[0, -2, -1]] = 1, PLAIN_ANY_TIME, PLAIN_UNKNOWN
    overall[-2:] = 1, PLAIN_UNKNOWN
    methods = {
        "routine": routine,
        "plain counts": replace(routine, counts=counts, blend=plain),
        "most visited": replace(routine, counts=counts, blend=overall),
    }
    truth = routine.states(later.destination)
    return pl.DataFrame(
        {
            "method": name,
            "slots": len(later),
            "accuracy": np.mean((method.likeliest(later.slot) == truth) & (truth != ELSEWHERE)),
            "log_likelihood": method.log_likelihoods(later).mean(),
        }
        for name, method in methods.items()
    )


def realism(routine: Routine, later: History, random: np.random.Generator) -> pl.DataFrame:
    """Synthesized weeks beside real ones, each seen only in the slots that were really observed."""
    calendar, states = routine.calendar, len(routine.places) + 1
    week, of_week = np.divmod(later.slot, calendar.per_week)
    nth = np.append(0, (np.diff(week) != 0) | (np.diff(later.track) != 0)).cumsum()
    weeks = int(nth[-1]) + 1
    repeats = max(WEEKS_COMPARED // weeks, 1)
    seen = (np.arange(repeats)[:, None] * weeks + nth) * calendar.per_week + of_week
    real, made = routine.states(later.destination), repeats * weeks
    sources = {
        MARKOVIAN: routine.synthesize(made, random, markovian=True)[seen],
        NON_MARKOVIAN: routine.synthesize(made, random, markovian=False)[seen],
    }
    shares = {
        name: np.bincount(state.ravel(), minlength=states) / state.size
        for name, state in ({REAL: real} | sources).items()
    }
    # A real move from one unknown place to another counts, though both are elsewhere.
    habits = {
        name: _habits(place, later, calendar)
        for name, place in ({REAL: later.destination[None]} | sources).items()
    }
    return pl.DataFrame(
        {
            "source": name,
            "time_share_error": np.abs(shares[name] - shares[REAL]).sum() / 2,
            "moves_per_day": moves_per_day,
            "median_stay_s": np.median(stays) * calendar.slot_s,
            "stay_length_error": _largest_gap(stays, habits[REAL][1]),
        }
        for name, (moves_per_day, stays) in habits.items()
    )


def _habits(place: Integers, seen: History, calendar: Calendar) -> tuple[float, Integers]:
    """Moves per observed day, and stays' lengths in slots. Each row is one history."""
    joined, changed = seen.follows_within(trip_slots(calendar)), np.diff(place) != 0
    ends = np.flatnonzero(np.column_stack([changed | ~joined, np.ones(len(place), bool)]))
    days = place.size * calendar.slot_s / DAY_S
    return (changed & joined).sum() / days, np.diff(ends, prepend=-1)


def _largest_gap(lengths: Integers, others: Integers) -> float:
    """The Kolmogorov-Smirnov distance."""
    most = max(lengths.max(), others.max()) + 1
    ours, theirs = (np.bincount(each, minlength=most) / len(each) for each in (lengths, others))
    return float(np.abs((ours - theirs).cumsum()).max())
