"""Fixes arranged into tracks: each subject's rows together, in time order, with no duplicates."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from numpy.typing import NDArray

IDENTITY = ["subject", "time", "lon", "lat"]

# Whole subjects are put in order about this many rows at a time, which keeps temporaries small.
_SLAB_ROWS = 250_000
_MAX_THREADS = 4
# Blocks of one subject's rows that average this length are moved without being copied.
_LONG_BLOCK_ROWS = 4_000


def arrange(fixes: pl.DataFrame) -> pl.DataFrame:
    """Sort fixes into tracks and drop duplicates, keeping the first of each.

    Subjects go by name, after any fixes that have none. Fixes at one time are ordered by position,
    so that the order of arrival changes no result. Rows already in order are not copied.
    """
    grouped, starts = _group_by_subject(fixes)
    cuts = np.unique(np.searchsorted(starts, [*range(0, fixes.height, _SLAB_ROWS), fixes.height]))

    def in_order(first: int, end: int) -> tuple[pl.DataFrame, bool]:
        slab = grouped[starts[first] : starts[end]]
        order = _order_within_subjects(slab, starts[first : end + 1] - starts[first])
        return (slab, False) if order is None else (slab[order], True)

    with ThreadPoolExecutor(min(pl.thread_pool_size(), _MAX_THREADS)) as pool:
        slabs = list((pool.map if len(cuts) > 2 else map)(in_order, cuts[:-1], cuts[1:]))
    if any(changed for _, changed in slabs):
        return pl.concat((slab for slab, _ in slabs), rechunk=False)
    return grouped


def bounds(table: pl.DataFrame) -> NDArray[np.int64]:
    """The row at which each subject starts, then the table's height."""
    if table.is_empty():
        return np.zeros(1, np.int64)
    codes = _codes(table["subject"])
    return np.concatenate(([0], np.flatnonzero(codes[1:] != codes[:-1]) + 1, [len(codes)]))


def _codes(subjects: pl.Series) -> NDArray[np.uint32]:
    """A number for each row's subject. No subject is the number before 0."""
    if subjects.dtype != pl.Categorical:
        subjects = subjects.cast(pl.String).cast(pl.Categorical)
    codes = subjects.to_physical().cast(pl.UInt32)
    return (codes.fill_null(2**32 - 1) if codes.has_nulls() else codes).to_numpy()


def _group_by_subject(fixes: pl.DataFrame) -> tuple[pl.DataFrame, NDArray[np.int64]]:
    """Bring each subject's rows together, in the order in which they came, and give the bounds."""
    subjects = fixes["subject"]
    blocks = bounds(fixes)
    if len(blocks) <= 2:
        return fixes, blocks
    are_long = fixes.height >= _LONG_BLOCK_ROWS * (len(blocks) - 1)
    ranks = _ranks(subjects.gather(blocks[:-1]))
    if (ranks[1:] > ranks[:-1]).all():
        return fixes, blocks
    if are_long:
        moved = (fixes[blocks[at] : blocks[at + 1]] for at in np.argsort(ranks, kind="stable"))
        grouped = pl.concat(moved, rechunk=False)
    else:
        ranks = np.repeat(ranks, np.diff(blocks))
        del blocks
        grouped = fixes[np.argsort(ranks, kind="stable")]
    return grouped, bounds(grouped)


def _ranks(subjects: pl.Series) -> NDArray[np.unsignedinteger]:
    """Each subject's place by name, in the narrowest type: numpy sorts those in linear time."""
    subjects = subjects.cast(pl.String).cast(pl.Categorical)
    named = _codes(subjects.unique().drop_nulls().sort())
    by_code = np.zeros(named.max() + 2, np.min_scalar_type(len(named)))
    by_code[named] = np.arange(1, len(named) + 1)
    return by_code[_codes(subjects).view(np.int32)]


def _order_within_subjects(
    slab: pl.DataFrame, starts: NDArray[np.int64]
) -> NDArray[np.int64] | None:
    """The rows to keep, in order, or None if that is all of them as they stand."""
    time = slab["time"].to_physical().to_numpy()
    stalls = _stalls(time, starts)
    if not len(stalls):
        return None
    order = None
    if (time[stalls + 1] < time[stalls]).any():
        track = np.arange(len(starts) - 1, dtype=np.min_scalar_type(len(starts)))
        order = np.lexsort((time, np.repeat(track, np.diff(starts))))
        stalls = _stalls(time[order], starts)

    # What is left are repeated times. Complex numbers order by longitude, then by latitude.
    def position(rows: NDArray[np.int64]) -> NDArray[np.complex128]:
        at = pl.Series(rows if order is None else order[rows])
        return slab["lon"][at].to_numpy() + 1j * slab["lat"][at].to_numpy()

    if (position(stalls) < position(stalls + 1)).all():
        return order
    order = np.arange(len(time)) if order is None else order
    repeats = np.zeros(len(time) + 1, bool)
    repeats[stalls + 1] = True
    tied = np.flatnonzero(repeats[:-1] | repeats[1:])
    order[tied] = order[tied[np.lexsort((position(tied), np.cumsum(~repeats[tied])))]]
    return np.delete(order, stalls[position(stalls) == position(stalls + 1)] + 1)


def _stalls(time: NDArray[np.int64], starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The rows whose next is of the same subject and no later."""
    stalled = time[1:] <= time[:-1]
    stalled[starts[1:-1] - 1] = False
    return np.flatnonzero(stalled)
