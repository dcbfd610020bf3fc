"""Fixes arranged into tracks: each subject's rows together, in time order, with no duplicates."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

IDENTITY = ["subject", "time", "lon", "lat"]


def arrange(fixes: pl.DataFrame) -> pl.DataFrame:
    """Sort fixes into tracks and drop duplicates, keeping the first of each.

    Fixes at one time are ordered by position, so that the order of arrival changes no result.
    """
    return fixes.sort(IDENTITY, maintain_order=True).unique(
        IDENTITY, keep="first", maintain_order=True
    )


def bounds(table: pl.DataFrame) -> NDArray[np.int64]:
    """The row at which each subject starts, then the table's height."""
    lengths = table["subject"].rle().struct.field("len").to_numpy()
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))
