"""Subjects' fixes up to this moment, without filing any and so putting results out of date."""

from collections.abc import Collection
from datetime import datetime, timedelta

import polars as pl

from apps.live.rows import feeds_of, labelled_rows, read_rows
from apps.tracks.store import FixStore


def recent_fixes(
    store: FixStore, subjects: Collection[str], start: datetime, end: datetime
) -> pl.DataFrame:
    """Their tracks from `start` to `end`, both included."""
    is_theirs = pl.col("subject").is_in(subjects)
    series = store.sources.filter(is_theirs).select("series")
    devices = store.series.join(series, "series")["device"].to_list()
    feeds = feeds_of(store, device__in=devices).drop_nulls("series")
    # Rows first: one that is filed in between is then read twice, rather than not at all.
    rows = read_rows(
        "chosen AS (SELECT * FROM live_fix WHERE feed_id = ANY(%s::uuid[]) "
        "AND time BETWEEN %s AND %s)",
        [feeds["feed"].to_list(), start, end],
    )
    filed = store.read(subjects, start, end + timedelta(microseconds=1))
    waiting = labelled_rows(store, rows, feeds).filter(is_theirs)
    return store.arranged(pl.concat([filed, waiting], how="diagonal"))
