"""Time spent at each destination, by local weekday and by month."""

import polars as pl

from lachesis.places.clock import DAY_US
from lachesis.routines.calendar import counting_up


def time_spent(pieces: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """From local pieces, cut at midnights. A `share` is of the time seen in that period."""
    start, end = pieces["start"].to_numpy(), pieces["end"].to_numpy()
    rows, nth = counting_up(end // DAY_US - start // DAY_US + 1)
    midnight = (start[rows] // DAY_US + nth) * DAY_US
    days = pieces.select("subject", "destination")[rows].with_columns(
        day=pl.Series(midnight).cast(pl.Datetime("us")),
        duration_us=end[rows].clip(max=midnight + DAY_US) - start[rows].clip(midnight),
    )
    day = pl.col("day").dt
    return _by(days, day.weekday(), weekday="%A"), _by(days, day.month_start(), month="%Y-%m")


def _by(days: pl.DataFrame, period: pl.Expr, **spelled: str) -> pl.DataFrame:
    return (
        days.filter(pl.col("duration_us") > 0)
        .group_by("subject", "destination", period=period)
        .agg(pl.first("day"), duration_s=pl.sum("duration_us") / 1e6)
        .with_columns(
            share=pl.col("duration_s") / pl.sum("duration_s").over("subject", "period"),
            **{name: pl.col("day").dt.strftime(pattern) for name, pattern in spelled.items()},
        )
        .sort("subject", "period", -pl.col("duration_s"), "destination")
    )
