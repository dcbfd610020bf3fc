"""π: where a subject is when each interval begins.

Counts at one hour of the week are few, so those of like hours are added to them: the same time on
like days, the same part of the day, any time. How much each adds is learned from the subject, by
predicting each of its weeks from the others.
"""

import numpy as np
from scipy.optimize import Bounds

from lachesis.learning.minimising import minimum
from lachesis.routines.calendar import HOUR_S, Calendar, Floats, Integers

ELSEWHERE = 0  # the state that stands for every place outside the routine
# Before any learning: the part that all times together play, beside 1 for each other grouping,
ANY_TIME = 0.5
# and how many visits to an unknown place are imagined in each slot of the week.
UNKNOWN = 0.5
# Those beliefs count for as much as this much observed time.
PRIOR_S = 24 * HOUR_S
WIDEST = 15  # shift from those beliefs, as a logarithm


def presence(counts: Floats, blend: Floats, calendar: Calendar) -> Floats:
    """π for each slot of the week and each state, from counts of the same shape."""
    blended = np.zeros_like(counts)
    blended[:, ELSEWHERE] = blend[-1]
    for weight, group in zip(blend, calendar.groupings(), strict=False):
        blended += weight * summed_by(group, counts)[group]
    return blended / blended.sum(axis=1, keepdims=True)


def summed_by(group: Integers, rows: Floats) -> Floats:
    order = group.argsort(kind="stable")
    return np.add.reduceat(rows[order], np.flatnonzero(np.diff(group[order], prepend=-1)))


def learn_blend(slot: Integers, state: Integers, weight: Floats, calendar: Calendar) -> Floats:
    """The weight of each grouping's counts, and last that of the unknown."""
    groupings = calendar.groupings()
    prior = np.array([*((group.max() + 1) / calendar.per_week for group in groupings), UNKNOWN])
    prior[-2] *= ANY_TIME
    week, of_week = np.divmod(
        slot - slot.min() // calendar.per_week * calendar.per_week, calendar.per_week
    )
    if not week.any():
        return prior

    # A place that only one week knows is, to the other weeks, elsewhere.
    asked = np.where(_in_other_weeks(state, state, week, np.ones(len(week))) > 0, state, ELSEWHERE)
    states = state.max() + 1
    groups = [grouping[of_week] for grouping in groupings]
    hits = [_in_other_weeks(g * states + state, g * states + asked, week, weight) for g in groups]
    totals = [_in_other_weeks(group, group, week, weight) for group in groups]
    hit, total = np.array([*hits, asked == ELSEWHERE]), np.array([*totals, np.ones(len(week))])

    strength = PRIOR_S / calendar.slot_s / len(prior)

    def cost(shift: Floats) -> tuple[float, Floats]:
        """Minus the log-likelihood, under a gamma prior. `shift` is the log of blend ÷ prior."""
        ratio = np.exp(shift)
        right, out_of = (prior * ratio) @ hit, (prior * ratio) @ total
        slope = prior * ratio * (total @ (weight / out_of) - hit @ (weight / right))
        value = weight @ np.log(out_of / right) + strength * (ratio - shift).sum()
        return value, slope + strength * (ratio - 1)

    best = minimum(cost, np.zeros(len(prior)), bounds=Bounds(-WIDEST, WIDEST), tol=1e-6)
    return prior * np.exp(best)


def _in_other_weeks(cell: Integers, asked: Integers, week: Integers, weight: Floats) -> Floats:
    """For each row, the weight that lies in its `asked` cell in every week but its own."""
    cells = max(cell.max(), asked.max()) + 1
    weekly, which = np.unique(week * cells + cell, return_inverse=True)
    wanted = week * cells + asked
    found = which if asked is cell else weekly.searchsorted(wanted).clip(max=len(weekly) - 1)
    own = np.bincount(which, weight)[found] * (weekly[found] == wanted)
    return (np.bincount(cell, weight, cells)[asked] - own).clip(0)
