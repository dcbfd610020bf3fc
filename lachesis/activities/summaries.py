"""Activity budgets and sequences, from the table of activities."""

import polars as pl

from lachesis.activities import sun


def budgets(activities: pl.DataFrame) -> pl.DataFrame:
    pieces = sun.by_day(activities)
    groups = ["subject", "season", "light"]
    return (
        pieces.drop("row")
        .hstack(activities.select("subject", "activity")[pieces["row"]])
        .unpivot(
            ["day", "night"],
            index=["subject", "season", "activity"],
            variable_name="light",
            value_name="duration_s",
        )
        .group_by(*groups, "activity")
        .agg(pl.sum("duration_s").round(3))
        .filter(pl.col("duration_s") > 0)
        .with_columns(share=pl.col("duration_s") / pl.sum("duration_s").over(groups))
        .sort(*groups, -pl.col("duration_s"), "activity")
    )


def sequences(activities: pl.DataFrame) -> pl.DataFrame:
    return (
        activities.sort("subject", "start")
        .group_by(run=pl.struct("subject", "activity").rle_id(), maintain_order=True)
        .agg(
            pl.first("subject", "start", "activity"),
            pl.last("end"),
            pl.sum("duration_s"),
            stops=pl.len(),
        )
        .with_columns(step=pl.int_range(pl.len()).over("subject") + 1)
    )
