"""One row for each subject: how well it was tracked, and the usual measures of its mobility."""

from itertools import pairwise

import numpy as np
import polars as pl

from lachesis.places.clock import DAY_US, MINUTE_US, offsets_us, zones_at
from lachesis.places.geometry import arcs_m, in_space
from lachesis.places.tables import COVERAGE, SUMMARY
from lachesis.tables.tracks import bounds

# Every zone's midnight falls on a quarter of an hour, so one fix of each quarter tells the days.
QUARTER_US = 15 * MINUTE_US
ZONE_SAMPLES = 9


def coverage(tracks: pl.DataFrame, timezone: str | None) -> pl.DataFrame:
    """Each subject's fixes and days. With no `timezone`, days are those of where it mostly was."""
    starts = bounds(tracks)
    times = tracks["time"].to_physical().to_numpy()
    zones = [timezone] * (len(starts) - 1) if timezone else _usual_zones(tracks, starts)
    quarters = times // QUARTER_US
    opens = np.diff(quarters, prepend=0) != 0
    opens[starts[:-1]] = True
    rows = np.flatnonzero(opens)
    days = times[rows]
    zone_of_row = np.repeat(zones, np.diff(rows.searchsorted(starts)))
    for zone in set(zones):
        inside = zone_of_row == zone
        days[inside] = (days[inside] + offsets_us(days[inside], zone)) // DAY_US
    return pl.DataFrame(
        {
            "subject": tracks["subject"].gather(starts[:-1]).cast(pl.String),
            "first": tracks["time"].gather(starts[:-1]),
            "last": tracks["time"].gather(starts[1:] - 1),
            "days": [len(np.unique(days[a:b])) for a, b in pairwise(rows.searchsorted(starts))],
            "fixes_used": np.diff(starts),
            "timezone": zones,
        },
        COVERAGE,
    )


def _usual_zones(tracks: pl.DataFrame, starts: np.ndarray) -> list[str]:
    rows = np.linspace(starts[:-1], starts[1:] - 1, ZONE_SAMPLES, axis=1, dtype=np.int64).ravel()
    zones = zones_at(*(tracks[name].gather(rows).to_numpy() for name in ("lon", "lat"))).to_list()
    samples = (zones[at : at + ZONE_SAMPLES] for at in range(0, len(zones), ZONE_SAMPLES))
    return [max(sample, key=sample.count) for sample in samples]


def summarise(covered: pl.DataFrame, visits: pl.DataFrame, trips: pl.DataFrame) -> pl.DataFrame:
    shares = pl.col("destination").unique_counts() / pl.len()
    stayed = (
        visits.with_columns(away_m=_from_own_centre_m(visits))
        .group_by("subject")
        .agg(
            stays=pl.len(),
            stay_time_s=(pl.col("end") - pl.col("start")).sum().dt.total_seconds(fractional=True),
            destinations=pl.n_unique("destination"),
            radius_of_gyration_m=(pl.col("away_m") ** 2).mean().sqrt().round(3),
            entropy_bits=(shares * (1 / shares).log(2)).sum().round(9),
        )
    )
    travelled = trips.group_by("subject").agg(
        pl.sum("distance_m").round(3),
        trips=pl.len(),
        open_trips=(pl.col("open_start") | pl.col("open_end")).sum(),
        travel_time_s=pl.sum("duration_s").round(3),
        median_trip_m=pl.median("distance_m").round(3),
    )
    totals = ["stays", "stay_time_s", "destinations", "trips", "open_trips", "travel_time_s"]
    return (
        covered.join(stayed, "subject", "left")
        .join(travelled, "subject", "left")
        .with_columns(pl.col(*totals, "distance_m").fill_null(0))
        .with_columns(
            trips_per_day=pl.col("trips") / pl.col("days"),
            distance_per_day_m=pl.col("distance_m") / pl.col("days"),
        )
        .sort("subject")
        .select(SUMMARY.names())
    )


def _from_own_centre_m(visits: pl.DataFrame) -> np.ndarray:
    """The centre is found in space, since a mean of longitudes is wrong across the date line."""
    points = in_space(visits["lon"].to_numpy(), visits["lat"].to_numpy())
    table = pl.DataFrame(points, ["x", "y", "z"], orient="row").with_columns(visits["subject"])
    x, y, z = table.select(pl.col("x", "y", "z").mean().over("subject")).to_numpy().T
    centres = in_space(np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y))))
    return arcs_m(points, centres)
