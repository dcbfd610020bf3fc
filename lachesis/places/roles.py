"""Suggests each person's home and work, where their stays make it clear."""

import polars as pl

from lachesis.places.clock import DAY_US, EPOCH_HOUR_OF_WEEK, HOUR_US
from lachesis.places.geometry import arcs_m, in_space
from lachesis.places.tables import Role

# A role needs this many days, and this many times the days of any rival.
MIN_DAYS = 3
MIN_LEAD = 2
# Destinations this close to the leading one are its gate or its car park, and not its rivals.
SAME_GROUNDS_M = 300

# Hours from a day's midnight. Many people log nothing while they sleep, so a night also goes to
# the last stay of a late evening or the first of an early morning.
LATE_EVENING, DEAD_OF_NIGHT, EARLY_MORNING = -3, 3, 8
WORK_FROM, AFTERNOON, WORK_UNTIL = 9, 15, 17
MIN_WORK_HOURS = 2

PERSON_AT = ["subject", "destination"]


def suggest_roles(pieces: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    """`subject`, `destination` and `role`, from stays on the local clock and where they were."""
    tally = (
        _count_days(pieces.lazy())
        .join(sites.lazy().select("destination", "lon", "lat"), "destination")
        .collect()
    )
    # Without both ends of the night, an early shift or a regular bar would pass for a home.
    # Where working days outnumber nights, the nights were late shifts.
    beds = tally.filter("seen_late", "seen_early", pl.col("nights") >= pl.col("shifts"))
    homes = _clear_grounds(beds, pl.col("nights"))
    works = _clear_grounds(tally.join(homes, PERSON_AT, how="anti"), pl.col("shifts"))
    return pl.concat(
        grounds.filter("leads").select(*PERSON_AT, role=pl.lit(role.value))
        for role, grounds in {Role.HOME: homes, Role.WORK: works}.items()
    )


def _count_days(pieces: pl.LazyFrame) -> pl.LazyFrame:
    start, end, day = pl.col("start"), pl.col("end"), pl.col("day")
    late = (start <= DEAD_OF_NIGHT) & (end >= LATE_EVENING)
    early = (start <= EARLY_MORNING) & (end >= DEAD_OF_NIGHT)
    off_h = pl.when(late | early).then(
        pl.max_horizontal(start - DEAD_OF_NIGHT, DEAD_OF_NIGHT - end, 0)
    )
    work_h = (pl.min_horizontal(end, WORK_UNTIL) - pl.max_horizontal(start, WORK_FROM)).clip(0)
    weekday = (day + EPOCH_HOUR_OF_WEEK // 24) % 7 < 5
    # Each stay is listed under every day that it bears on, with its times as hours of that day.
    days = pl.int_ranges(start // DAY_US, (end - LATE_EVENING * HOUR_US) // DAY_US + 1)
    return (
        pieces.filter(~_could_be_either(start, end))
        .select(*PERSON_AT, start, end, day=days)
        .explode("day")
        .with_columns((pl.col("start", "end") - day * DAY_US) / HOUR_US)
        .group_by(*PERSON_AT, day)
        .agg(off_h=off_h.min(), work_h=work_h.sum(), seen_late=late.any(), seen_early=early.any())
        .with_columns(
            nights=pl.col("off_h") == pl.min("off_h").over("subject", "day"),
            shifts=weekday & (pl.col("work_h") >= MIN_WORK_HOURS),
        )
        .group_by(PERSON_AT)
        .agg(pl.sum("nights", "shifts"), pl.any("seen_late", "seen_early"))
    )


def _could_be_either(start: pl.Expr, end: pl.Expr) -> pl.Expr:
    """A stay unseen through both a night and an afternoon may be a logger left on a desk."""

    def spans(hour: int) -> pl.Expr:
        return (start - hour * HOUR_US) // DAY_US < (end - hour * HOUR_US) // DAY_US

    return pl.col("mostly_unseen") & spans(DEAD_OF_NIGHT) & spans(AFTERNOON)


def _clear_grounds(tally: pl.DataFrame, days: pl.Expr) -> pl.DataFrame:
    """For each subject with a clear leader: that destination, which `leads`, and those by it."""
    tally = tally.sort(days, "destination", descending=True)
    leaders = tally.select(pl.first("lon", "lat").over("subject"))
    away_m = arcs_m(*(in_space(t["lon"].to_numpy(), t["lat"].to_numpy()) for t in (tally, leaders)))
    near = pl.col("near")
    support = (days * near).sum().over("subject")
    rival = (days * ~near).max().over("subject")
    return tally.with_columns(
        near=away_m <= SAME_GROUNDS_M, leads=pl.col("subject").is_first_distinct()
    ).filter(near, support >= MIN_DAYS, support >= MIN_LEAD * rival)
