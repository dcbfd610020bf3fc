"""Reads the row table of live fixes."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import polars as pl
from django.db import connection
from django.db.models import Q

from apps.live.models import READINGS
from apps.tracks.store import FixStore, table
from lachesis.tables.fixes import OPTIONAL, TIME

FEEDS = pl.Schema(
    {
        "feed": pl.String(),
        "device": pl.String(),
        "name": pl.String(),
        "heard": TIME,
        "time": TIME,
        **dict.fromkeys(("lon", "lat", "speed_mps"), pl.Float64()),
    }
)
_AS_TEXT = {"time": "(extract(epoch FROM time) * 1e6)::bigint", "occupied": "occupied::text"}
_COPIED = {"feed": pl.String(), "time": pl.Int64(), "lon": pl.Float64(), "lat": pl.Float64()}
_COPIED |= {name: OPTIONAL[name] for name in READINGS if name in OPTIONAL}


def read_rows(clauses: str, values: Sequence[Any] | dict[str, Any]) -> pl.DataFrame:
    """`feed` and the readings, of the rows that these WITH clauses name `chosen`."""
    columns = ", ".join(_AS_TEXT.get(name, name) for name in READINGS)
    copied = BytesIO()
    with connection.cursor() as cursor:
        query = f"COPY (WITH {clauses} SELECT feed_id, {columns} FROM chosen) TO STDOUT CSV"
        cursor.copy_expert(cursor.mogrify(query, values).decode(), copied)
    rows = pl.read_csv(copied.getvalue(), has_header=False, schema=_COPIED, raise_if_empty=False)
    return rows.cast({"time": TIME})


def without_empty_columns(fixes: pl.DataFrame) -> pl.DataFrame:
    empty = [
        name for name in OPTIONAL if name in fixes and fixes[name].null_count() == fixes.height
    ]
    return fixes.drop(empty)


def feeds_of(store: FixStore, *conditions: Q, **filters: Any) -> pl.DataFrame:
    """`FEEDS`, with the `series` of each and the `subject` of its latest fix, once it has them."""
    feeds = table(store.project.feeds.filter(*conditions, **filters), FEEDS, feed="id")
    feeds = feeds.join(
        store.series.drop("subject"), ["device", "name"], "left", maintain_order="left"
    )
    known = feeds.drop_nulls(["series", "time"])
    labelled = store.labelled(known.select("feed", "time"), known["series"])
    subjects = labelled.select("feed", pl.col("subject").cast(pl.String))
    return feeds.join(subjects, "feed", "left", maintain_order="left")


def labelled_rows(store: FixStore, rows: pl.DataFrame, feeds: pl.DataFrame) -> pl.DataFrame:
    """The rows of those of the `feeds` that have series, as fixes with subjects."""
    rows = rows.join(feeds.select("feed", "series").drop_nulls(), "feed", maintain_order="left")
    return store.labelled(rows.drop("feed", "series"), rows["series"])
