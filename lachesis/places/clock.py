"""Stays on the local clock: their time zones, and the hours of the week that they fill."""

from datetime import timedelta

import numpy as np
import polars as pl
import tzfpy
from numba import njit

from lachesis.io.rows.zones import offset_of
from lachesis.places.geometry import Floats, Indices
from lachesis.tables.fixes import TIME

MINUTE_US = 60_000_000
HOUR_US = 60 * MINUTE_US
DAY_US = 24 * HOUR_US
WEEK_HOURS = 168
EPOCH_HOUR_OF_WEEK = 72  # 1970 began on a Thursday
NIGHT_FROM, NIGHT_UNTIL = 22, 6


def zones_at(lon: Floats, lat: Floats) -> pl.Series:
    return pl.Series(tzfpy.get_tz_batch(lon, lat), dtype=pl.String).replace("", "UTC")


def on_local_clock(stays: pl.DataFrame) -> pl.DataFrame:
    """Give `start` and `end` as microseconds on the clock of each row's `timezone`.

    A stay is cut in two where the clocks change, so that its pieces add up to its true length.
    """
    stays = stays.with_columns(pl.col("start", "end").dt.epoch("us"))
    pieces = [_in_zone(rows, str(zone)) for (zone,), rows in stays.group_by("timezone")]
    return pl.concat(pieces) if pieces else stays


def _in_zone(stays: pl.DataFrame, zone: str) -> pl.DataFrame:
    start, end = stays["start"].to_numpy(), stays["end"].to_numpy()
    days = np.arange(start.min() // DAY_US, end.max() // DAY_US + 2) * DAY_US
    changing_days = days[:-1][np.diff(offsets_us(days, zone)) != 0]
    minutes = changing_days[:, None] + np.arange(0, DAY_US + 1, MINUTE_US)
    changed = np.diff(offsets_us(minutes.ravel(), zone).reshape(minutes.shape)) != 0
    edges = np.concatenate([days[:1], minutes[:, 1:][changed], days[-1:]])

    first, last = edges.searchsorted([start, end], side="right") - 1
    counts = last - first + 1
    row = np.repeat(np.arange(stays.height), counts)
    period = np.arange(len(row)) + (last + 1 - counts.cumsum())[row]
    offset = offsets_us(edges, zone)[period]
    return stays[row].with_columns(
        start=np.maximum(start[row], edges[period]) + offset,
        end=np.minimum(end[row], edges[period + 1]) + offset,
    )


def offsets_us(times_us: Indices, zone: str) -> Indices:
    if (fixed := offset_of(zone)) is not None:
        return np.full(len(times_us), fixed // timedelta(microseconds=1))
    local = pl.Series(times_us).cast(TIME).dt.convert_time_zone(zone).dt.replace_time_zone(None)
    return local.dt.epoch("us").to_numpy() - times_us


def hours_of_week(pieces: pl.DataFrame) -> pl.DataFrame:
    """The time that each `destination` holds in each hour of the week, from local pieces."""
    pieces = pieces.select("destination", "start", "end").sort("destination")
    hours_touched = pl.col("end") // HOUR_US - pl.col("start") // HOUR_US + 1
    most = pieces.group_by("destination").agg(most=hours_touched.sum().clip(0, WEEK_HOURS))["most"]
    rows = np.empty((int(most.sum()), 3), np.int64)
    destination, start, end = (column.to_numpy(writable=True) for column in pieces)
    rows = rows[: _fill_hours(destination, start, end, rows)]
    return pl.DataFrame(
        {"destination": rows[:, 0], "hour_of_week": rows[:, 1], "duration_s": rows[:, 2] / 1e6}
    )


@njit(cache=True, nogil=True)
def _fill_hours(destination: Indices, start: Indices, end: Indices, rows: Indices) -> int:
    week = np.zeros(WEEK_HOURS, np.int64)
    filled = 0
    for piece in range(len(destination)):
        for hour in range(start[piece] // HOUR_US, end[piece] // HOUR_US + 1):
            inside = min(end[piece], (hour + 1) * HOUR_US) - max(start[piece], hour * HOUR_US)
            week[(hour + EPOCH_HOUR_OF_WEEK) % WEEK_HOURS] += inside
        if piece + 1 == len(destination) or destination[piece + 1] != destination[piece]:
            for hour in range(WEEK_HOURS):
                if week[hour]:
                    rows[filled, 0], rows[filled, 1] = destination[piece], hour
                    rows[filled, 2], week[hour] = week[hour], 0
                    filled += 1
    return filled


def is_night(hour_of_week: pl.Expr) -> pl.Expr:
    return ~(hour_of_week % 24).is_between(NIGHT_UNTIL, NIGHT_FROM, closed="left")
