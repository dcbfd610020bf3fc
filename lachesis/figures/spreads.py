"""How the values of an output's columns are spread."""

from typing import Any

import numpy as np
import polars as pl

from lachesis.analyses.declaration import Output
from lachesis.figures.columns import describe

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


def charts(output: Output, rows: pl.DataFrame, zone: str) -> list[dict[str, Any]]:
    """For each column that suits: `counts` of the values from each of `bounds` to the next."""
    found: list[dict[str, Any]] = []
    for column in describe(output):
        values = rows[column["name"]].drop_nulls()
        if values.is_empty():
            continue
        if column["name"] == "event":
            kinds, counts = values.value_counts().sort("count", "event", descending=True)
            found.insert(
                0, column | {"type": "kinds", "bounds": list(kinds), "counts": list(counts)}
            )
        elif column["type"] == "time":
            hours = values.dt.convert_time_zone(zone).dt.hour().to_numpy()
            hourly = np.bincount(hours, minlength=24).tolist()
            found.append(column | {"type": "clock", "bounds": list(range(24)), "counts": hourly})
        elif (bounds := _BOUNDS.get(column["type"])) and column["name"] != "rank":
            numbers = values.cast(pl.Float64).drop_nans().to_numpy()
            if len(numbers) and 0 <= numbers.min() < numbers.max():
                bins = np.searchsorted(bounds, numbers, "right") - 1
                used = slice(bins.min(), bins.max() + 1)
                found.append(
                    column | {"bounds": bounds[used], "counts": np.bincount(bins)[used].tolist()}
                )
    return found
