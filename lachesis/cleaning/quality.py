"""How well each subject was tracked."""

import polars as pl

from lachesis.tables.fixes import REQUIRED, TIME, Flag

COLUMNS = pl.Schema(
    {
        "subject": pl.String(),
        "fixes": pl.Int64(),
        "used": pl.Int64(),
        "first": TIME,
        "last": TIME,
        "median_interval_s": pl.Float64(),
        "fix_success": pl.Float64(),
        "gaps": pl.Int64(),
        "longest_gap_s": pl.Float64(),
        **{flag.value: pl.Int64() for flag in Flag},
    }
)

DAY_S = 86_400
GAP_INTERVALS = 3
SHORTEST_GAP_S = 600
DAYS_TO_SEE_A_CYCLE = 3
STRAY_SHARE = 0.1


def report_quality(tracks: pl.DataFrame, flags: pl.DataFrame) -> pl.DataFrame:
    """One row for each subject of `tracks`, given the `flags` that cleaning found in them.

    Times, intervals and gaps are those of the fixes that are used.
    """
    flags = flags.cast({"subject": tracks.schema["subject"]})
    fixes = tracks.lazy().select(REQUIRED.names())
    used = fixes.join(
        flags.lazy(), on=REQUIRED.names(), how="anti", nulls_equal=True, maintain_order="left"
    )
    totals = fixes.group_by("subject", maintain_order=True).agg(fixes=pl.len())
    reasons = (pl.col("flag").eq(flag.value).sum().alias(flag.value) for flag in Flag)
    for part in (_timing(used), flags.lazy().group_by("subject").agg(reasons)):
        totals = totals.join(part, "subject", "left", nulls_equal=True, maintain_order="left")
    counts = pl.col("used", "gaps", *(flag.value for flag in Flag))
    return totals.with_columns(counts.fill_null(0)).select(COLUMNS.names()).cast(COLUMNS).collect()


def _timing(used: pl.LazyFrame) -> pl.LazyFrame:
    time, interval, median = pl.col("time"), pl.col("interval_s"), pl.col("median_interval_s")
    step_s = time.diff().dt.total_seconds(fractional=True)
    same_subject = pl.col("subject").eq_missing(pl.col("subject").shift())
    timed = (
        used.select("subject", "time", interval_s=pl.when(same_subject & (step_s > 0)).then(step_s))
        .with_columns(
            median_interval_s=interval.median().over("subject"),
            days=(time - time.first().over("subject")).dt.total_seconds(fractional=True) / DAY_S,
        )
        .with_columns(
            due=(interval / median).round(),
            slots=(DAY_S / median).round().clip(1),
            gap_s=pl.when(interval > (GAP_INTERVALS * median).clip(SHORTEST_GAP_S)).then(interval),
        )
        .with_columns(slot=((pl.col("days") * pl.col("slots")).round() % pl.col("slots")))
    )
    # The day is cut into slots of one interval. Those that hardly ever get a fix are not scheduled.
    hits = pl.col("slot").unique_counts()
    scheduled = (hits > STRAY_SHARE * hits.max()).sum() / pl.col("slots").first()
    duty = pl.when(pl.col("days").last() >= DAYS_TO_SEE_A_CYCLE).then(scheduled).otherwise(1)
    success = ((pl.col("due") > 0).sum() + 1) / (pl.col("due").sum() * duty + 1)
    return timed.group_by("subject").agg(
        median.first(),
        used=pl.len(),
        first=time.first(),
        last=time.last(),
        fix_success=pl.when(median.first().is_not_null()).then(success.clip(0, 1).round(3)),
        gaps=pl.col("gap_s").count(),
        longest_gap_s=pl.col("gap_s").max(),
    )
