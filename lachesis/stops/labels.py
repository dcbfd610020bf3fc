"""The truth about stops, as a track's `mode` column tells it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

# One for each fix.
Labels = NDArray[np.int8]
STOP, MOVE, UNLABELLED = 1, 0, -1

_STOP_WORDS = "stop stopped stay stationary still static idle parked rest resting encamped"
_MOVE_WORDS = """move moving travel travelling traveling transit trip walk walking run running
    bike bicycle cycling bus car taxi driving train subway tram boat airplane flight flying"""
_MEANINGS = dict.fromkeys(_STOP_WORDS.split(), STOP) | dict.fromkeys(_MOVE_WORDS.split(), MOVE)

# With fewer of either kind, labels are too few to fit to or to score on.
MIN_OF_EACH = 10


def labels_of(fixes: pl.DataFrame) -> Labels:
    if "mode" not in fixes.columns:
        return np.full(fixes.height, UNLABELLED, np.int8)
    words = fixes["mode"].cast(pl.String).str.strip_chars().str.to_lowercase()
    return words.replace_strict(_MEANINGS, default=UNLABELLED, return_dtype=pl.Int8).to_numpy()


def are_enough(labels: Labels) -> bool:
    return bool(min((labels == STOP).sum(), (labels == MOVE).sum()) >= MIN_OF_EACH)
