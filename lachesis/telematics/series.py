"""Small tools for signals held as arrays, with times in seconds since 1970."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from lachesis.tables.fixes import TIME

Array = NDArray[Any]
# Motion from sensors is given at this rate, and motion from GPS once a second.
RATE_HZ = 10
# Long tables are read this many rows at a time, which keeps temporaries small.
SLAB_ROWS = 200_000


def seconds_of(times: pl.Series) -> Array:
    return times.to_physical().to_numpy() / 1e6


def times_of(seconds: Array) -> pl.Series:
    return pl.Series(np.round(np.asarray(seconds) * 1e6).astype(np.int64)).cast(TIME)


def by_subject(table: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Each subject's rows, which lie together, without copying them."""
    rows: dict[str, int] = {}
    for slab in table["subject"].to_frame().iter_slices(SLAB_ROWS):
        for count, subject in slab.to_series().rle().struct.unnest().iter_rows():
            rows[subject] = rows.get(subject, 0) + count
    limits = pairwise(accumulate(rows.values(), initial=0))
    return {subject: table[first:end] for subject, (first, end) in zip(rows, limits, strict=True)}


def spans_of(times: Iterable[Array], max_gap_s: float) -> Array:
    """The start and end of each stretch with no longer gap, from sorted times given in slabs."""
    spans: list[list[float]] = []
    for seconds in times:
        for rows in unbroken(seconds, max_gap_s):
            start, end = seconds[rows.start], seconds[rows.stop - 1]
            if spans and start - spans[-1][1] <= max_gap_s:
                start = spans.pop()[0]
            spans.append([start, end])
    return np.reshape(spans, (-1, 2))


def during(rows: pl.DataFrame, start_s: float, end_s: float) -> pl.DataFrame:
    """The part of one subject's rows between two times, both included."""
    limits = pl.Series([round(start_s * 1e6), round(end_s * 1e6) + 1])
    first, end = rows["time"].to_physical().search_sorted(limits, "left")
    return rows[first:end]


def unbroken(seconds: Array, max_gap_s: float) -> Iterator[slice]:
    """The stretches of sorted times that have no longer gap."""
    cuts = [0, *(np.flatnonzero(np.diff(seconds) > max_gap_s) + 1).tolist(), len(seconds)]
    return (slice(first, end) for first, end in pairwise(cuts) if end > first)


def runs(mask: Array, bridge: float = 0) -> list[slice]:
    """The runs of true values, joined across up to `bridge` false ones."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    firsts, ends = edges[::2], edges[1::2]
    apart = firsts[1:] - ends[:-1] > bridge
    firsts, ends = np.append(firsts[:1], firsts[1:][apart]), np.append(ends[:-1][apart], ends[-1:])
    return [slice(first, end) for first, end in zip(firsts.tolist(), ends.tolist(), strict=True)]


def smoothed(values: Array, width_s: float, rate_hz: float = RATE_HZ) -> Array:
    """A centred moving average, down the rows."""
    return uniform_filter1d(values, int(width_s * rate_hz) | 1, axis=0, mode="reflect")


def drift(values: Array, width_s: float) -> Array:
    """The slow part of a signal: a moving average with a triangular window."""
    return smoothed(smoothed(values, width_s), width_s)


def slope(values: Array) -> Array:
    return np.gradient(values, 1 / RATE_HZ) if len(values) > 1 else np.zeros_like(values)


def lengths(vectors: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def covered(seconds: Array, starts: Array, ends: Array) -> Array:
    """Whether each time lies in any of the spans, which may overlap."""
    return np.sort(starts).searchsorted(seconds, "right") > np.sort(ends).searchsorted(seconds)
