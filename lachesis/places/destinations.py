"""Groups stays into destinations, and says how each one is used."""

import numpy as np
import polars as pl

from lachesis.places import roles
from lachesis.places.clock import hours_of_week, is_night, on_local_clock, zones_at
from lachesis.places.clustering import agglomerate
from lachesis.places.geometry import Indices, arcs_m, in_space
from lachesis.places.ids import stable_ids
from lachesis.places.outlines import NOWHERE, locate
from lachesis.places.tables import DESTINATIONS, LEVELS, VISITORS, VISITS

# Round values, so that more data seldom changes a scale that was chosen from the data.
ROUND_SCALES_M = tuple(float(digit * 10**power) for power in range(2, 6) for digit in (1, 2, 5))
TOP_LEVEL_M = 100_000
MIN_LEVEL_RATIO = 1.5

USE = {
    "visits": pl.len(),
    "total_s": pl.col("duration_us").sum() / 1e6,
    "first_visit": pl.col("start").min(),
    "last_visit": pl.col("end").max(),
}


def default_scale_m(stays: pl.DataFrame) -> float:
    """The round scale nearest to the width of a typical stay."""
    width_m = stays.select(2 * pl.col("radius_m").median()).item() or ROUND_SCALES_M[0]
    return min(ROUND_SCALES_M, key=lambda scale_m: max(scale_m / width_m, width_m / scale_m))


def find_destinations(
    stays: pl.DataFrame,
    places: pl.DataFrame,
    scale_m: float,
    *,
    shared: bool = True,
    timezone: str | None = None,
    suggest_roles: bool = True,
) -> dict[str, pl.DataFrame]:
    """The tables `destinations`, `visits`, `visitors`, `hours` and `levels`.

    With no `timezone`, each destination keeps the local time of where it is.
    """
    stays = _in_order(stays)
    lon, lat = stays["lon"].to_numpy(), stays["lat"].to_numpy()
    place_rows = locate(lon, lat, places)
    stays = _with_owners(stays, place_rows, shared)
    scales_m = [
        scale_m,
        *(s for s in ROUND_SCALES_M if MIN_LEVEL_RATIO * scale_m <= s <= TOP_LEVEL_M),
    ]
    groups = stays["owner"].rank("dense").fill_null(0).to_numpy().astype(np.int64)
    medoids = list(agglomerate(lon, lat, scales_m, groups, place_rows))

    earliest = [_earliest_fellows(rows) for rows in medoids]
    firsts, cluster = np.unique(earliest[0], return_inverse=True)
    stays = stays.with_columns(destination=stable_ids(stays[firsts]).gather(cluster))
    levels = _levels(stays, scales_m, medoids, earliest)

    sites = levels.filter(scale_m=scale_m).rename({"cluster": "destination"})
    positions = sites["lon"].to_numpy(), sites["lat"].to_numpy()
    sites = sites.with_columns(timezone=pl.lit(timezone) if timezone else zones_at(*positions))
    stays = stays.join(
        sites.select("destination", "timezone"), "destination", maintain_order="left"
    )
    pieces = on_local_clock(
        stays.select(
            "subject",
            "destination",
            "start",
            "end",
            "timezone",
            mostly_unseen=pl.col("assumed_s") > pl.col("duration_us") / 2e6,
        )
    )
    hours = hours_of_week(pieces)
    suggested = roles.suggest_roles(pieces if suggest_roles else pieces.clear(), sites)
    visitors = (
        stays.group_by("destination", "subject")
        .agg(**USE)
        .join(suggested, ["destination", "subject"], how="left")
        .sort("destination", "subject")
    )
    return {
        "destinations": _described(sites, stays, hours, suggested, places),
        "visits": stays.sort("subject", maintain_order=True).select(VISITS.names()),
        "visitors": visitors.select(VISITORS.names()),
        "hours": hours,
        "levels": levels,
    }


def _in_order(stays: pl.DataFrame) -> pl.DataFrame:
    """Earliest first. Subjects that share a stay are ordered by their histories, not by name."""
    what = ["start", "lon", "lat", "end"]
    stays = stays.select(pl.col("subject").cast(pl.String), *what, "assumed_s").sort(what)
    histories = stays.group_by("subject").agg(history=pl.struct(what)).sort("history", "subject")
    return (
        stays.join(histories.select("subject", precedence=pl.int_range(pl.len())), "subject")
        .sort(*what, "precedence")
        .with_columns(duration_us=(pl.col("end") - pl.col("start")).dt.total_microseconds())
    )


def _with_owners(stays: pl.DataFrame, place_rows: Indices, shared: bool) -> pl.DataFrame:
    """Add `owner`, the subject whose own destination a stay goes to, or null for a shared one."""
    stays = stays.with_columns(place_row=pl.Series(place_rows).replace(NOWHERE, None))
    if shared:
        return stays.with_columns(owner=pl.lit(None, pl.String))
    alone = pl.col("place_row").is_null() | (pl.col("subject").n_unique().over("place_row") == 1)
    return stays.with_columns(owner=pl.when(alone).then("subject"))


def _earliest_fellows(medoids: Indices) -> Indices:
    """For each stay, the row of the first stay in its cluster."""
    first = np.full(len(medoids), len(medoids))
    np.minimum.at(first, medoids, np.arange(len(medoids)))
    return first[medoids]


def _levels(
    stays: pl.DataFrame, scales_m: list[float], medoids: list[Indices], earliest: list[Indices]
) -> pl.DataFrame:
    lon, lat, ids, duration_us = (
        stays[name].to_numpy() for name in ("lon", "lat", "destination", "duration_us")
    )
    points, rows = in_space(lon, lat), np.arange(stays.height)
    levels = []
    for scale_m, medoid, first, above in zip(
        scales_m, medoids, earliest, [*earliest[1:], rows], strict=True
    ):
        heads = np.flatnonzero(first == rows)
        radius_m = np.zeros(stays.height)
        np.maximum.at(radius_m, first, arcs_m(points, points[medoid]))
        levels.append(
            {
                "scale_m": np.full(len(heads), scale_m),
                "cluster": ids[heads],
                "parent": ids[above[heads]],
                "lon": lon[medoid[heads]],
                "lat": lat[medoid[heads]],
                "subject": heads,
                "radius_m": radius_m[heads],
                "destinations": np.bincount(first[earliest[0] == rows])[heads],
                "visits": np.bincount(first)[heads],
                "total_s": np.bincount(first, duration_us)[heads] / 1e6,
            }
        )
    table = pl.DataFrame({name: np.concatenate([each[name] for each in levels]) for name in LEVELS})
    return table.with_columns(
        subject=stays["owner"].gather(table["subject"]),
        parent=pl.when(pl.col("scale_m") < scales_m[-1]).then("parent"),
    )


def _described(
    sites: pl.DataFrame,
    stays: pl.DataFrame,
    hours: pl.DataFrame,
    suggested: pl.DataFrame,
    places: pl.DataFrame,
) -> pl.DataFrame:
    use = stays.group_by("destination").agg(
        pl.first("place_row"),
        visitors=pl.col("subject").n_unique(),
        typical_s=pl.col("duration_us").median() / 1e6,
        **USE,
    )
    nights = hours.group_by("destination").agg(
        night_s=pl.col("duration_s").filter(is_night(pl.col("hour_of_week"))).sum()
    )
    votes = suggested.group_by("destination", "role").len()
    agreed = votes.filter(2 * pl.col("len") > pl.sum("len").over("destination"))
    table = (
        sites.drop("visits", "total_s")
        .join(use, "destination")
        .join(nights, "destination", how="left")
        .join(agreed.drop("len"), "destination", how="left")
        .sort(-pl.col("total_s"), "first_visit", "destination")
    )
    return table.with_columns(
        place=places["place"].gather(table["place_row"]),
        name=places["name"].gather(table["place_row"]),
        night_share=(pl.col("night_s") / pl.col("total_s")).fill_null(0).round(9),
        rank=pl.int_range(pl.len()) + 1,
    ).select(DESTINATIONS.names())
