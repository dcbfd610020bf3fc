"""What a first look at some fixes suggests, where nobody has said."""

import re
from datetime import timedelta

import polars as pl

from lachesis.geodesy import distance_m
from lachesis.io import Report
from lachesis.io.rows.zones import zone_at

# Phones and vehicles mostly report more often than this. Collars save their batteries.
COLLAR_INTERVAL = timedelta(minutes=10)
_OF_ANIMALS = re.compile("taxon|species|animal|collar|individual.local", re.IGNORECASE)
_OF_PEOPLE = re.compile(
    "user|uid|person|participant|driver|vehicle|google|owntracks", re.IGNORECASE
)

# One subject cannot be at two fixes that a fast train could not join.
AT_ONCE = timedelta(hours=1)
TOP_SPEED_MPS = 100
SLACK_M = 500


def likely_kind(fixes: pl.DataFrame, report: Report) -> str:
    """Whether these are of wildlife or of people: by the files' words, or else by the fix rate."""
    words = " ".join(
        [
            *fixes.columns,
            *(f"{file.format} {' '.join(file.columns.values())}" for file in report.files),
        ]
    )
    if _OF_ANIMALS.search(words):
        return "wildlife"
    if _OF_PEOPLE.search(words):
        return "people"
    step = pl.col("time").sort().diff().median()
    steps = fixes.head(100_000).group_by("subject").agg(step)["time"].drop_nulls().sort()
    return "wildlife" if len(steps) and steps[len(steps) // 2] >= COLLAR_INTERVAL else "people"


def likely_timezone(fixes: pl.DataFrame) -> str:
    """The zone in which most of the fixes lie."""
    zones = pl.Series([zone_at(*place) or "UTC" for place in _sample(fixes)["lon", "lat"].rows()])
    return zones.mode().sort()[0]


def in_two_places(one: pl.DataFrame, other: pl.DataFrame) -> bool:
    """Whether two tracks, where they overlap in time, are too far apart to be one subject's."""
    pairs = (
        one.select("time", "lon", "lat")
        .sort("time")
        .join_asof(
            other.select("time", "lon", "lat").sort("time"),
            on="time",
            strategy="nearest",
            tolerance=AT_ONCE,
            coalesce=False,
        )
        .drop_nulls()
    )
    apart = [
        distance_m(lon, lat, other_lon, other_lat)
        > SLACK_M + TOP_SPEED_MPS * abs(time - other_time).total_seconds()
        for time, lon, lat, other_time, other_lon, other_lat in _sample(pairs).rows()
    ]
    return sum(apart) > len(apart) / 2


def _sample(table: pl.DataFrame) -> pl.DataFrame:
    return table.gather_every(table.height // 100 + 1)
