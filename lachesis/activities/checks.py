"""Which results a person's checks apply to."""

import polars as pl

from lachesis.activities.starters import plain


def numbered(checks: pl.DataFrame) -> pl.DataFrame:
    """Distinct checks in a fixed order, each with its number in `check`."""
    checks = checks.with_columns(plain(pl.col("activity"))).unique()
    return checks.sort("time", "end", "activity", "subject").with_columns(
        check=pl.int_range(pl.len())
    )


def matches(checks: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Pairs of a numbered `check` and a `row` of the results, with its `activity`.

    Results have `subject`, `start` and `end`, and one subject's do not overlap. Of the checks of
    one row, the one whose length is most like the row's comes first.
    """
    rows = results.select("subject", "start", until="end", row=pl.int_range(pl.len()))
    rows = rows.sort("subject", "start").with_columns(place=pl.int_range(pl.len()))

    def place_at(time: str, result_time: str, strategy: str) -> pl.Series:
        asked = checks.select("subject", "check", at=pl.coalesce(time, "time")).sort("at")
        found = asked.join_asof(
            rows.select("subject", "place", at=result_time),
            on="at",
            by="subject",
            strategy=strategy,  # type: ignore[arg-type]
            check_sortedness=False,
        )
        return found.sort("check")["place"]

    first, last = place_at("time", "until", "forward"), place_at("end", "start", "backward")
    start, until, time, end = map(pl.col, ("start", "until", "time", "end"))
    overlap = pl.min_horizontal(until, end) - pl.max_horizontal(start, time)
    inside = end.is_not_null() & ((overlap * 2 > until - start) | (start == until))
    return (
        checks.with_columns(place=pl.int_ranges(pl.lit(first), pl.lit(last) + 1))
        .explode("place")
        .join(rows.drop("subject"), "place")
        .filter(inside | (time.is_between(start, until) & ~inside.any().over("check")))
        .sort("row", ((pl.coalesce(end, time) - time) - (until - start)).abs(), -pl.col("check"))
        .select("check", "row", "activity")
    )
