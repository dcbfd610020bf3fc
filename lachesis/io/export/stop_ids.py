"""Tie each fix to the stay that it belongs to."""

import polars as pl


def with_stop_ids(fixes: pl.DataFrame, stays: pl.DataFrame) -> pl.DataFrame:
    """Add `stop`: the stay's number within its subject, from 1. Null on the move or when flagged.

    `fixes` are arranged, and may be one batch of many. `stays` holds all of their subjects' stays.
    A column of the user's own called `stop` becomes `stop_in_file`.
    """
    numbered = stays.sort("start").select(
        pl.col("subject").cast(fixes.schema["subject"]),
        "start",
        "end",
        stop=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("subject"),
    )
    latest = fixes.select("subject", "time").join_asof(
        numbered, left_on="time", right_on="start", by="subject", check_sortedness=False
    )
    inside = latest["time"] <= latest["end"]
    if "flag" in fixes.columns:
        inside &= fixes["flag"].is_null()
    own = "stop"
    while own in fixes.columns:
        own += "_in_file"
    fixes = fixes.rename({"stop": own}, strict=False)
    return fixes.with_columns(stop=pl.when(inside).then(latest["stop"]))
