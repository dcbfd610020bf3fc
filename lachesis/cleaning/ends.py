"""Fixes cut off from the start or the end of a track: factory tests and stray dates.

A device on a test bench lies still, and is silent while it is shipped. A subject that migrates or
flies is seen on the way, or arrives within the day, or moves about once it is there.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lachesis.cleaning.survivors import DAY_S, HOUR_S, Indices, Mask, Survivors

FAR_M = 50_000.0
SHIPPING_S = DAY_S
STRAY_DATE_S = 365 * DAY_S
GAP_INTERVALS = 3.0
MAX_SHARE = 1 / 3  # of the track, at each end
MAX_PIECES = 20

NOISE_M = 30.0
BENCH_M = 250.0
NEXT_BENCH_M = 1000.0
STILL_SHARE = 0.9
SAMPLED_FIXES = 1000
FEW = 3
FIXES_PER_BENCH = 5


def find_far_off_ends(fixes: Survivors) -> Mask:
    flagged = np.zeros(len(fixes.row), np.bool_)
    silence_s = np.diff(fixes.time_s)
    cuts = np.flatnonzero(silence_s >= SHIPPING_S) + 1
    step_m = fixes.step_m[cuts]
    cuts = cuts[(step_m >= FAR_M) | ((silence_s[cuts - 1] >= STRAY_DATE_S) & ~np.isnan(step_m))]
    subjects = fixes.subjects_at(cuts)
    for subject in np.unique(subjects):
        track = fixes.track(subject)
        edges = [track.start, *cuts[subjects == subject], track.stop]
        pieces = [slice(*pair) for pair in pairwise(edges)]
        for piece in _far_off(fixes, pieces):
            flagged[piece] = True
    return flagged


def _far_off(fixes: Survivors, pieces: list[slice]) -> Iterator[slice]:
    largest_first = sorted(pieces, key=_size, reverse=True)
    moving = (piece for piece in largest_first if _spread_on_benches_m(fixes, piece) > BENCH_M)
    main = next(moving, largest_first[0])
    # Tests come faster than a collar's schedule, so a piece may be minor in time if not in fixes.
    shares = np.array([(_size(piece), _tracked_s(fixes, piece)) for piece in pieces])
    shares /= shares.sum(axis=0).clip(1)
    middle = pieces.index(main)
    for inwards in (slice(0, middle), slice(None, middle, -1)):
        so_far = shares[inwards].cumsum(axis=0).min(axis=1)
        for piece, share in zip(pieces[inwards][:MAX_PIECES], so_far, strict=False):
            if share > MAX_SHARE or not _is_cut_off(fixes, piece, main):
                break
            yield piece


def _is_cut_off(fixes: Survivors, piece: slice, main: slice) -> bool:
    leads = piece.start < main.start
    cut = piece.stop if leads else piece.start
    silence_s = fixes.time_s[cut] - fixes.time_s[cut - 1]
    intervals_s = np.diff(fixes.time_s[main])
    habitual_s = intervals_s[intervals_s > silence_s / GAP_INTERVALS].sum()
    if habitual_s >= intervals_s.sum() / 2:
        return False
    spread_m = _spread_on_benches_m(fixes, piece)
    if spread_m > BENCH_M:
        return False
    if silence_s >= STRAY_DATE_S:
        return True
    if fixes.around_m(piece.start, main).min() < FAR_M:
        return False
    # Every device has a life before its subject, but a far-off end may be a dispersal. It has to
    # be seen to lie stiller than the subject does.
    return leads or (_size(piece) >= FEW and 2 * max(spread_m, NOISE_M) < _spread_m(fixes, main))


def _spread_on_benches_m(fixes: Survivors, piece: slice) -> float:
    """The widest spread at any of the places between which the device was carried."""
    moves: Indices = np.flatnonzero(fixes.step_m[piece][1:] > NEXT_BENCH_M) + piece.start + 1
    if len(moves) >= np.clip(_size(piece) / FIXES_PER_BENCH, FEW, MAX_PIECES):
        return np.inf
    benches = pairwise([piece.start, *moves, piece.stop])
    return max(_spread_m(fixes, slice(*bench)) for bench in benches)


def _spread_m(fixes: Survivors, piece: slice) -> float:
    """How far from the middle fix nearly all the others lie."""
    sample = slice(piece.start, piece.stop, _size(piece) // SAMPLED_FIXES + 1)
    around = fixes.around_m((piece.start + piece.stop) // 2, sample)
    return float(np.quantile(around, STILL_SHARE))


def _tracked_s(fixes: Survivors, piece: slice) -> float:
    """Each fix stands for the time until the next, up to a day. The last stands for an hour."""
    return np.diff(fixes.time_s[piece]).clip(max=DAY_S).sum() + HOUR_S


def _size(piece: slice) -> int:
    return piece.stop - piece.start
