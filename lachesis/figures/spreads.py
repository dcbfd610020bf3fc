"""How the values of a table's columns are spread."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lachesis.figures.columns import Column
from lachesis.figures.zones import on_clock

# Round bounds, about evenly spaced on a logarithmic axis.
_DECADES = [0, *(step * 10**power for power in range(7) for step in (1, 2, 5))]
_BOUNDS = {
    "duration": [
        *(60 * minutes for minutes in (0, 1, 2, 5, 10, 20, 30)),
        *(3_600 * hours for hours in (1, 2, 4, 8, 12)),
        *(86_400 * days for days in (1, 2, 4, 7, 14, 30, 90, 365)),
    ],
    "distance": _DECADES,
    "speed": [km_h / 36 for km_h in _DECADES],
    "number": _DECADES,
}


class Spread(NamedTuple):
    """`counts` of the values from each of `bounds` to the next or, for "kinds", of each one."""

    type: str
    bounds: list[Any]
    counts: list[int]


def spread(values: pl.Series, column: Column, zone: str) -> Spread | None:
    """None for values that are all alike, or of a type that has no order to count along."""
    if (values := values.drop_nulls()).is_empty():
        return None
    if column["type"] == "flag":
        kinds, counts = values.value_counts().sort("count", values.name, descending=True)
        return Spread("kinds", list(kinds), list(counts))
    if column["type"] == "time":
        hours = on_clock(values, zone).dt.hour().to_numpy()
        return Spread("clock", list(range(24)), np.bincount(hours, minlength=24).tolist())
    if not (bounds := _BOUNDS.get(column["type"])):
        return None
    numbers = values.cast(pl.Float64).drop_nans().to_numpy()
    if not (len(numbers) and 0 <= numbers.min() < numbers.max()):
        return None
    bins = np.searchsorted(bounds, numbers, "right") - 1
    used = slice(bins.min(), bins.max() + 1)
    return Spread(column["type"], bounds[used], np.bincount(bins)[used].tolist())
