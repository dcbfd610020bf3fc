"""Short ids that depend on when and where a thing was first seen, and not on what else there is."""

import numpy as np
import polars as pl

from lachesis.places.geometry import Indices

DIGITS = range(6, 16)  # a spreadsheet keeps 15
# Coarse, because the position of a stay that is still going on moves a little with each fix.
CELL_DEG = 0.01


def stable_ids(first_seen: pl.DataFrame) -> pl.Series:
    """A distinct id for each row of `start`, `lon` and `lat`.

    It has six digits, unless an earlier row has taken those; then it has more.
    """
    keys = first_seen.select(
        pl.col("start").dt.epoch("s"), (pl.col("lon", "lat") / CELL_DEG).round().cast(pl.Int64)
    )
    keys = keys.with_columns(repeat=pl.int_range(pl.len()).over(keys.columns))
    hashes = np.zeros(keys.height, np.uint64)
    for column in keys:
        hashes = _scramble(hashes, column.to_numpy())
    taken: dict[int, None] = {}
    for hashed in hashes.tolist():
        for digits in DIGITS:
            least = 10 ** (digits - 1)
            if (number := least + hashed % (9 * least)) not in taken:
                break
        taken[number] = None
    return pl.Series(list(taken), dtype=pl.Int64)


def _scramble(hashes: np.ndarray, values: Indices) -> np.ndarray:
    # SplitMix64. Ids outlive upgrades, and polars may change its own hash with any release.
    mixed = hashes + values.astype(np.uint64) + 0x9E3779B97F4A7C15
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    return mixed ^ (mixed >> 31)
