"""When people drove: at night, and for too long without a rest."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import shapely

from lachesis.places.clock import (
    DAY_US,
    HOUR_US,
    NIGHT_FROM,
    NIGHT_UNTIL,
    on_local_clock,
    zones_at,
)
from lachesis.places.geometry import near_lon
from lachesis.units import spell


@dataclass(frozen=True)
class HoursRule:
    max_driving_s: float = 4.5 * 3600
    min_rest_s: float = 45 * 60

    def overtime_s(self) -> pl.Expr:
        """For drives in order: how much of each came after the limit was reached."""
        return (self._driven_s() - self.max_driving_s).clip(0, pl.col("duration_s"))

    def breaches(self, drives: pl.DataFrame) -> pl.DataFrame:
        """A `subject`, `start`, `end` and `reason` for each shift that went past the limit."""
        began = pl.col("end") - pl.duration(microseconds=pl.col("overtime_s") * 1e6)
        shifts = (
            drives.with_columns(
                shift=self._shift(), driven_s=self._driven_s(), overtime_s=self.overtime_s()
            )
            .filter(pl.col("overtime_s") > 0)
            .group_by("shift", "subject", maintain_order=True)
            .agg(start=began.min(), end=pl.max("end"), driven_s=pl.max("driven_s"))
        )
        reasons = [
            f"Drove for {spell('driving_s', driven_s, 2)} with no rest of "
            f"{spell('rest_s', self.min_rest_s)}. "
            f"The limit is {spell('limit_s', self.max_driving_s)}."
            for driven_s in shifts["driven_s"]
        ]
        return shifts.select("subject", "start", "end", reason=pl.Series(reasons, dtype=pl.String))

    def _shift(self) -> pl.Expr:
        rested = (pl.col("start") - pl.col("end").shift()).dt.total_seconds() >= self.min_rest_s
        return (rested | (pl.col("subject") != pl.col("subject").shift())).fill_null(True).cum_sum()

    def _driven_s(self) -> pl.Expr:
        return pl.col("duration_s").cum_sum().over(self._shift())


def night_s(drives: pl.DataFrame, timezone: str | None) -> pl.Series:
    """Each drive's time between 22:00 and 06:00, or null if nothing tells its time zone."""
    zones = pl.lit(timezone, pl.String) if timezone else _zones(drives)
    spans = drives.select("subject", "start", "end", timezone=zones).with_row_index("drive")
    # A drive with no positions keeps the clock of its subject's drive before, or else after.
    nearby = pl.col("timezone").forward_fill().backward_fill().over("subject")
    pieces = on_local_clock(spans.with_columns(nearby).drop_nulls("timezone"))
    nights = pieces.group_by("drive").agg(night_s=(_nights_s("end") - _nights_s("start")).sum())
    return spans.join(nights, "drive", how="left", maintain_order="left")["night_s"]


def _zones(drives: pl.DataFrame) -> pl.Series:
    located = drives["geometry"].is_not_null().arg_true()
    firsts = shapely.get_point(shapely.from_wkb(drives["geometry"].drop_nulls()), 0)
    lon, lat = np.ascontiguousarray(shapely.get_coordinates(firsts).T)
    zones = pl.repeat(None, drives.height, dtype=pl.String, eager=True)
    return zones.scatter(located, zones_at(near_lon(lon, 0), lat)) if len(located) else zones


def _nights_s(local_us: str) -> pl.Expr:
    """All the night there has been up to a local time."""
    since_dusk = pl.col(local_us) - NIGHT_FROM * HOUR_US
    night_us = (NIGHT_UNTIL + 24 - NIGHT_FROM) * HOUR_US
    return (since_dusk // DAY_US * night_us + (since_dusk % DAY_US).clip(0, night_us)) / 1e6
