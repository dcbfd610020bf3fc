"""Short ids that depend on when and where a thing was first seen, and not on what else there is."""

import numpy as np
import polars as pl

from lachesis.places.geometry import Indices

LEAST_IDS = [10 ** (digits - 1) for digits in range(6, 16)]  # a spreadsheet keeps 15
GOLDEN = 0x9E3779B97F4A7C15
# Coarse, because the position of a stay that is still going on moves a little with each fix.
CELL_DEG = 0.01


def stable_ids(first_seen: pl.DataFrame) -> pl.Series:
    """A distinct id for each row of `start`, `lon` and `lat`.

    It has six digits, unless an earlier row has taken those; then it has more.
    """
    cells = np.round(first_seen.select("lon", "lat").to_numpy() / CELL_DEG).astype(np.int64)
    hashes = np.zeros(first_seen.height, np.uint64)
    for values in (first_seen["start"].to_physical().to_numpy() // 1_000_000, *cells.T):
        hashes = _scramble(hashes, values)
    taken: dict[int, None] = {}
    repeats: dict[int, int] = {}
    for hashed in hashes.tolist():
        repeats[hashed] = repeats.get(hashed, -1) + 1
        hashed += repeats[hashed] * GOLDEN
        for least in LEAST_IDS:
            if (number := least + hashed % (9 * least)) not in taken:
                break
        taken[number] = None
    return pl.Series(list(taken), dtype=pl.Int64)


def _scramble(hashes: np.ndarray, values: Indices) -> np.ndarray:
    # SplitMix64. Ids outlive upgrades, and polars may change its own hash with any release.
    mixed = hashes + values.astype(np.uint64) + GOLDEN
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    return mixed ^ (mixed >> 31)
