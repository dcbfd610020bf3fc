"""Narrows any table to a span of time and a box on the map."""

from datetime import datetime

import numpy as np
import polars as pl
import shapely

# West, south, east and north. A box across the antimeridian has its west beyond its east.
Box = tuple[float, float, float, float]


def within(
    table: pl.DataFrame,
    since: datetime | None = None,
    until: datetime | None = None,
    box: Box | None = None,
) -> pl.DataFrame:
    """The rows that touch the span and the box. A table with no times or no places ignores them."""
    for first, last in (("start", "end"), ("time", "time")):
        if table.schema.get(first) == table.schema.get(last) == pl.Datetime:
            if since:
                table = table.filter(pl.col(last).dt.epoch("us") >= _microseconds(since))
            if until:
                table = table.filter(pl.col(first).dt.epoch("us") <= _microseconds(until))
            break
    return _in_box(table, box) if box else table


def _microseconds(time: datetime) -> int:
    return round(time.timestamp() * 1e6)


def _in_box(table: pl.DataFrame, box: Box) -> pl.DataFrame:
    west, south, east, north = box
    east += 360 * (east < west)
    if table.schema.get("geometry") == pl.Binary:
        shapes = shapely.from_wkb(table["geometry"].to_numpy())
        # A line's longitudes may run on past ±180°.
        boxes = (shapely.box(west + turn, south, east + turn, north) for turn in (-360, 0, 360))
        return table.filter(np.any([shapely.intersects(shapes, each) for each in boxes], axis=0))
    if {"lon", "lat"} <= set(table.columns):
        eastwards = (pl.col("lon") - west) % 360
        return table.filter(eastwards <= east - west, pl.col("lat").is_between(south, north))
    return table
