"""Devices stuck on one position.

Parked cars and resting phones repeat a position too, so repeats alone prove nothing. They are
flagged only where other evidence contradicts them.
"""

from collections.abc import Iterator

import numpy as np

from lachesis.cleaning.speeds import GROUND_SPEED_MPS
from lachesis.cleaning.survivors import DAY_S, HOUR_S, Floats, Indices, Mask, Survivors

MIN_REPEATS = 10
LONGER_THAN_A_NIGHT_S = 18 * HOUR_S
LONGER_THAN_A_WEEKEND_S = 3 * DAY_S
RARE_SHARE = 0.01
ELSEWHERE_M = 1000.0
MOVING_MPS = 5.0
MIN_RETURNS = 30
# From a standstill, nothing gets farther than noise and hard acceleration take it.
NOISE_M = 50.0
PULLING_AWAY_MPS2 = 5.0
CRAWL_MPS = 2.5


def find_frozen(fixes: Survivors, speed_mps: Floats | None) -> Mask:
    repeats = fixes.step_m == 0
    flagged = np.zeros_like(repeats)
    held = (*_held_too_long(fixes, repeats), *_held_until_a_leap(fixes, repeats))
    for stuck in (*held, *_cutting_in(fixes)):
        flagged[stuck] = True
    if speed_mps is not None:
        for stuck in _held_while_moving(fixes, repeats & (speed_mps[fixes.row] >= MOVING_MPS)):
            flagged[stuck] = True
    return flagged


def _held_too_long(fixes: Survivors, repeats: Mask) -> Iterator[slice]:
    """Tracks with only one position, and days of it from a device that otherwise never repeats."""
    for run, duration_s in _runs(fixes, repeats, LONGER_THAN_A_NIGHT_S):
        track = fixes.track(fixes.subjects_at(np.array(run.start)).item())
        repeated = run.stop - run.start
        other_steps = track.stop - track.start - 1 - repeated
        if other_steps == 0:
            yield track
        elif duration_s >= LONGER_THAN_A_WEEKEND_S:
            sets_off_from_there = run.stop < track.stop and fixes.step_m[run.stop] < ELSEWHERE_M
            holds_when_parked = repeats[track].sum() - repeated > RARE_SHARE * other_steps
            if not (sets_off_from_there or holds_when_parked):
                yield run


def _held_until_a_leap(fixes: Survivors, repeats: Mask) -> Iterator[slice]:
    """A lost signal: the position is held, then leaps farther than anything could pull away."""
    time_s, step_m = fixes.time_s, fixes.step_m
    leaps = np.flatnonzero(repeats[:-2] & (step_m[1:-1] > NOISE_M)) + 1
    leap_m, onward_m = step_m[leaps], step_m[leaps + 1]
    sudden = leap_m > NOISE_M + PULLING_AWAY_MPS2 / 2 * (time_s[leaps] - time_s[leaps - 1]) ** 2
    # A spike leaps back, and a phone that hops between two masts is held again.
    if not len(leaps := leaps[sudden & (onward_m > 0) & (3 * onward_m < leap_m)]):
        return
    moves = np.flatnonzero(~repeats)
    for leap, first in zip(leaps, moves[moves.searchsorted(leaps) - 1] + 1, strict=True):
        # It may have been parked until it had to leave, at a crawl, to get that far.
        since_s = time_s[leap] - step_m[leap] / CRAWL_MPS
        yield slice(first + time_s[first:leap].searchsorted(since_s), leap)


def _held_while_moving(fixes: Survivors, moving_repeats: Mask) -> Iterator[slice]:
    return (run for run, _ in _runs(fixes, moving_repeats, ELSEWHERE_M / MOVING_MPS))


def _cutting_in(fixes: Survivors) -> Iterator[Indices]:
    """One position that keeps interrupting a travelling track, as when two units share an id."""
    long = np.flatnonzero(fixes.step_m > ELSEWHERE_M)
    leaps = long[
        fixes.step_m[long] > GROUND_SPEED_MPS * (fixes.time_s[long] - fixes.time_s[long - 1])
    ]
    edges = np.searchsorted(leaps, fixes.bounds)
    for subject in np.flatnonzero(np.diff(edges) >= MIN_RETURNS):
        own = leaps[edges[subject] : edges[subject + 1]]
        positions = fixes.lon[own] + 1j * fixes.lat[own]
        distinct, counts = np.unique(positions, return_counts=True)
        if counts.max() < MIN_RETURNS:
            continue
        stuck = distinct[counts.argmax()]
        returns = own[positions == stuck]
        # A phone at home leaps back again and again too, but from one spot or from all over.
        near_m, far_m = np.quantile(fixes.step_m[returns], [0.1, 0.9])
        headway_m = np.median(fixes.between_m(returns[:-1] - 1, returns[1:] - 1))
        if far_m - near_m > ELSEWHERE_M and 3 * headway_m < far_m - near_m:
            track = fixes.track(subject)
            there = (fixes.lon[track] == stuck.real) & (fixes.lat[track] == stuck.imag)
            if there.sum() < 5 * len(returns):
                yield np.flatnonzero(there) + track.start


def _runs(fixes: Survivors, repeats: Mask, min_duration_s: float) -> Iterator[tuple[slice, float]]:
    edges = np.flatnonzero(np.diff(repeats, prepend=False, append=False))
    first, stop = edges[::2], edges[1::2]
    duration_s = fixes.time_s[stop - 1] - fixes.time_s[first - 1]
    for run in np.flatnonzero((stop - first >= MIN_REPEATS) & (duration_s >= min_duration_s)):
        yield slice(first[run], stop[run]), duration_s[run]
