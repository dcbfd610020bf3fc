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
    start, end = pl.col("start"), pl.col("end")
    days = _by_day(pieces.filter(~_could_be_either(start, end)))

    hours_off = pl.max_horizontal(start - DEAD_OF_NIGHT, DEAD_OF_NIGHT - end, 0)
    nights = (
        days.filter(start <= EARLY_MORNING, end >= LATE_EVENING)
        .filter(hours_off == hours_off.min().over("subject", "day"))
        .join(_seen_late_and_early(days), PERSON_AT, how="semi")
    )
    at_work = pl.min_horizontal(end, WORK_UNTIL) - pl.max_horizontal(start, WORK_FROM)
    shifts = days.filter((pl.col("day") + EPOCH_HOUR_OF_WEEK // 24) % 7 < 5, at_work > 0).filter(
        at_work.sum().over(*PERSON_AT, "day") >= MIN_WORK_HOURS
    )
    # Where working days outnumber nights, the nights were late shifts.
    offices = (
        _tally(shifts).join(_tally(nights), PERSON_AT).filter(pl.col("days") > pl.col("days_right"))
    )
    homes = _clear_grounds(nights.join(offices, PERSON_AT, how="anti"), sites)
    works = _clear_grounds(shifts.join(homes, PERSON_AT, how="anti"), sites)
    return pl.concat(
        grounds.filter("leads").select(*PERSON_AT, role=pl.lit(role.value))
        for role, grounds in {Role.HOME: homes, Role.WORK: works}.items()
    )


def _could_be_either(start: pl.Expr, end: pl.Expr) -> pl.Expr:
    """A stay unseen through both a night and an afternoon may be a logger left on a desk."""

    def spans(hour: int) -> pl.Expr:
        return (start - hour * HOUR_US) // DAY_US < (end - hour * HOUR_US) // DAY_US

    return pl.col("mostly_unseen") & spans(DEAD_OF_NIGHT) & spans(AFTERNOON)


def _by_day(pieces: pl.DataFrame) -> pl.DataFrame:
    """Each stay under every day that it bears on, with its times as hours of that day."""
    last_day = (pl.col("end") - LATE_EVENING * HOUR_US) // DAY_US
    return (
        pieces.select(
            *PERSON_AT, "start", "end", day=pl.int_ranges(pl.col("start") // DAY_US, last_day + 1)
        )
        .explode("day")
        .with_columns((pl.col("start", "end") - pl.col("day") * DAY_US) / HOUR_US)
    )


def _seen_late_and_early(days: pl.DataFrame) -> pl.DataFrame:
    """Without both, an early shift or a regular bar would pass for a home."""
    start, end = pl.col("start"), pl.col("end")
    late = days.filter(start <= DEAD_OF_NIGHT, end >= LATE_EVENING)
    early = days.filter(start <= EARLY_MORNING, end >= DEAD_OF_NIGHT)
    return late.join(early, PERSON_AT, how="semi")


def _tally(evidence: pl.DataFrame) -> pl.DataFrame:
    return evidence.group_by(PERSON_AT).agg(days=pl.col("day").n_unique())


def _clear_grounds(evidence: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    """For each subject with a clear leader: that destination, which `leads`, and those by it."""
    tally = (
        _tally(evidence)
        .join(sites.select("destination", "lon", "lat"), "destination")
        .sort("days", "destination", descending=True)
    )
    leaders = tally.select(pl.first("lon", "lat").over("subject"))
    away_m = arcs_m(*(in_space(t["lon"].to_numpy(), t["lat"].to_numpy()) for t in (tally, leaders)))
    days, near = pl.col("days"), pl.col("near")
    support = (days * near).sum().over("subject")
    rival = (days * ~near).max().over("subject")
    return tally.with_columns(
        near=away_m <= SAME_GROUNDS_M, leads=pl.col("subject").is_first_distinct()
    ).filter(near, support >= MIN_DAYS, support >= MIN_LEAD * rival)
