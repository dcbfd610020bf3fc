"""Fixes that the device itself reported as very poor."""

import numpy as np
import polars as pl

from lachesis.cleaning.rules import Rules
from lachesis.cleaning.survivors import Floats, Indices, Mask

# Each parameter's column, and the lowest limit that is ever chosen for it.
MEASURES = {"max_dop": ("dop", 30.0), "max_accuracy_m": ("accuracy_m", 500.0)}
# Some devices are always coarse, or write one large number for "unknown".
TIMES_MEDIAN = 3.0
SATELLITES_FOR_A_FIX = 3


def find_poor_fixes(tracks: pl.DataFrame, bounds: Indices, rules: Rules) -> Mask:
    poor = np.zeros(tracks.height, np.bool_)
    chosen = choose_limits(tracks, bounds, rules)
    for name, (column, _) in MEASURES.items():
        if column in tracks.columns:
            values = tracks[column].to_numpy()
            limits = chosen.get(name, np.full(len(bounds) - 1, getattr(rules, name)))
            rows = np.flatnonzero(values > limits.min())
            poor[rows] |= values[rows] > limits[np.searchsorted(bounds, rows, side="right") - 1]
    if "satellites" in tracks.columns:
        # Files write 0 for "unknown". A subject that is mostly below three counts something else.
        satellites = tracks["satellites"].fill_null(0).to_numpy()
        too_few = (satellites > 0) & (satellites < SATELLITES_FOR_A_FIX)
        poor |= too_few & ~np.repeat(_mostly(too_few, satellites > 0, bounds), np.diff(bounds))
    return poor


def open_limits(tracks: pl.DataFrame, rules: Rules) -> list[str]:
    """The parameters that are left empty, for measures that the tracks have."""
    present = (name for name, (column, _) in MEASURES.items() if column in tracks.columns)
    return [name for name in present if getattr(rules, name) is None]


def choose_limits(tracks: pl.DataFrame, bounds: Indices, rules: Rules) -> dict[str, Floats]:
    """Each subject's value for each open limit."""
    chosen = {}
    for name in open_limits(tracks, rules):
        column, lowest = MEASURES[name]
        values = tracks[column].to_numpy()
        chosen[name] = np.full(len(bounds) - 1, lowest)
        # Counting is much quicker than a median, and shows that few subjects need one.
        for subject in np.flatnonzero(_mostly(values > lowest / TIMES_MEDIAN, values >= 0, bounds)):
            median = np.nanmedian(values[bounds[subject] : bounds[subject + 1]])
            chosen[name][subject] = max(lowest, TIMES_MEDIAN * median)
    return chosen


def _mostly(holds: Mask, known: Mask, bounds: Indices) -> Mask:
    """The subjects for which something holds in at least half of the fixes where it is known."""
    holding, knowing = (np.add.reduceat(m, bounds[:-1], dtype=np.int32) for m in (holds, known))
    return (holding > 0) & (2 * holding >= knowing)
