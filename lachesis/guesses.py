"""What a first look at some fixes suggests for a project that has not said."""

from datetime import timedelta

import polars as pl

# Phones and vehicles report every few minutes at the least. Collars save their batteries.
COLLAR_INTERVAL = timedelta(minutes=10)
_ANIMAL_WORDS = ("taxon", "species", "animal", "collar")


def likely_kind(fixes: pl.DataFrame) -> str:
    """Whether these are of wildlife or of people."""
    if any(word in name.lower() for name in fixes.columns for word in _ANIMAL_WORDS):
        return "wildlife"
    step = pl.col("time").sort().diff().median()
    steps = fixes.head(100_000).group_by("subject").agg(step)["time"].drop_nulls().sort()
    return "wildlife" if len(steps) and steps[len(steps) // 2] >= COLLAR_INTERVAL else "people"


def likely_timezone(fixes: pl.DataFrame) -> str:
    """The zone in which most of the fixes lie."""
    from tzfpy import get_tz

    sample = fixes.gather_every(fixes.height // 100 + 1).select("lon", "lat")
    zones = pl.Series([get_tz(lon, lat) or "UTC" for lon, lat in sample.iter_rows()])
    return zones.mode().sort()[0]
