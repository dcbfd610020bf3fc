"""A sensor's cells as numbers, and one sensor's numbers at another's times."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lachesis.io.rows import cells

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Past any sensor's range, even in raw counts.
LARGEST = 1e7
# A value is carried over this many of its own steps, and no further.
REACH_STEPS = 3


def has_decimal_comma(columns: Iterable[pl.Series]) -> bool:
    written = "".join(value for column in columns for value in cells.filled(column, 20))
    return written.count(",") > written.count(".")


def numbers(axes: Iterable[pl.Series], decimal_comma: bool) -> Values:
    """A row for each axis, with NaN where there is no number."""
    values = np.stack([cells.numbers(axis, decimal_comma).to_numpy() for axis in axes])
    values[np.abs(values) > LARGEST] = np.nan
    return values


def unreadable(axes: Iterable[pl.Series], values: Values) -> Mask:
    """The rows in which some cell is neither a number nor blank."""
    found = np.zeros(values.shape[1], bool)
    for axis, read in zip(axes, values, strict=True):
        if axis.dtype == pl.String and len(rows := np.flatnonzero(~np.isfinite(read))):
            found[rows] |= cells.tidy(axis[rows]).is_not_null().to_numpy()
    return found


def whole(values: Values) -> Mask:
    """The samples that have all their axes."""
    return np.isfinite(values.sum(axis=0))


def resampled(time: Values, values: Values, at: Values) -> Values:
    """Values at other times, with NaN where the sensor was silent. `time` must be in order."""
    known = whole(values)
    time, values = time[known], values[:, known]
    if len(time) < 2:
        return np.full((len(values), len(at)), np.nan)
    after = np.searchsorted(time, at).clip(1, len(time) - 1)
    nearest = np.minimum(np.abs(at - time[after - 1]), np.abs(at - time[after]))
    steps = np.diff(time)
    reach = REACH_STEPS * np.median(steps[steps > 0]) if steps.any() else 0
    found = np.stack([np.interp(at, time, axis) for axis in values])
    found[:, ~(nearest <= reach)] = np.nan
    return found


class Follower:
    """Reads one sensor's pieces of times and values only as far as another sensor has come."""

    def __init__(self, pieces: Iterator[tuple[Values, Values]]) -> None:
        self._pieces = pieces
        self._time, self._values = np.empty(0), np.empty((3, 0))

    def at(self, times: Values) -> Values:
        end = np.nanmax(times, initial=-np.inf)
        while not (self._time[-1:] >= end).any() and (piece := next(self._pieces, None)):
            time, values = np.append(self._time, piece[0]), np.hstack([self._values, piece[1]])
            order = np.argsort(time, kind="stable")[: np.count_nonzero(~np.isnan(time))]
            self._time, self._values = time[order], values[:, order]
        found = resampled(self._time, self._values, times)
        passed = max(int(np.searchsorted(self._time, end)) - 2 * REACH_STEPS, 0)
        self._time, self._values = self._time[passed:], self._values[:, passed:]
        return found
