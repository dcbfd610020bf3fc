"""People's verdicts on fixes, which cleaning obeys."""

import numpy as np
import polars as pl

from lachesis.tables.fixes import TIME, VOUCHED, Flag

# `verdict` is "flag" or "keep", and holds from `start` to `end`, both included.
MARKS = pl.Schema(
    {"devices": pl.List(pl.String), "start": TIME, "end": TIME, "verdict": pl.String()}
)


def apply_marks(fixes: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    """Set `flag` and `VOUCHED`. Where marks overlap, the later row wins."""
    if marks.is_empty():
        return fixes
    by_device = marks.explode("devices").with_columns(pl.col(TIME).to_physical())
    marked = (
        fixes.select("device", pl.col("time").to_physical())
        .with_row_index("row")
        .filter(pl.col("device").is_in(by_device["devices"].implode()))
        .sort("time")
    )
    flagged, kept = np.zeros((2, fixes.height), bool)
    for (device,), rows in marked.group_by("device"):
        time, row = rows["time"].to_numpy(), rows["row"].to_numpy()
        for _, start, end, verdict in by_device.filter(devices=device).iter_rows():
            covered = row[slice(*np.searchsorted(time, [start, end + 1]))]
            flagged[covered], kept[covered] = verdict == "flag", verdict == "keep"
    earlier = pl.col("flag") if "flag" in fixes.columns else None
    by_hand = pl.lit(Flag.BY_HAND.value, pl.Categorical)
    return fixes.with_columns(
        pl.Series(VOUCHED, kept), flag=pl.when(pl.Series(flagged)).then(by_hand).otherwise(earlier)
    )
