"""Joins moves to their destinations, and sums the trips up as paths and flows."""

import numpy as np
import polars as pl
import shapely

from lachesis.places.geometry import near_lon
from lachesis.places.ids import stable_ids
from lachesis.places.routes import first_on_route
from lachesis.places.tables import FLOWS, PATHS, TRIPS

PAIR = ["origin", "destination"]
ONE_WAY = pl.col("origin") != pl.col("destination")


def find_trips(
    moves: pl.DataFrame, visits: pl.DataFrame, destinations: pl.DataFrame, path_width_m: float
) -> dict[str, pl.DataFrame]:
    """The tables `trips`, `paths` and `flows`. Only trips with both ends count in the last two."""
    visits = visits.group_by("subject", stay="start").agg(pl.min("destination"))
    trips = (
        moves.join(
            visits.rename({"stay": "from_stay", "destination": "origin"}),
            ["subject", "from_stay"],
            how="left",
        )
        .join(visits.rename({"stay": "to_stay"}), ["subject", "to_stay"], how="left")
        .sort("subject", "start")
        .with_row_index("row")
    )
    # A trip that is shorter than a path is wide takes no route to speak of.
    closed = trips.drop_nulls(PAIR).filter(pl.col("distance_m") >= path_width_m)
    closed = closed.sort(*PAIR, "start", "end", "distance_m", "geometry")
    across_m = 2 * (_at(closed["origin"], destinations, "radius_m")["radius_m"] + path_width_m)
    routed = closed.filter(ONE_WAY | (pl.col("distance_m") > across_m))
    routed = routed.with_columns(path=_path_ids(routed, destinations, path_width_m))
    trips = trips.join(routed.select("row", "path"), "row", how="left", maintain_order="left")
    return {
        "trips": trips.select(TRIPS.names()),
        "paths": _paths(routed),
        "flows": _flows(closed, destinations),
    }


def _at(ids: pl.Series, destinations: pl.DataFrame, *columns: str) -> pl.DataFrame:
    known = destinations["destination"].to_numpy()
    order = known.argsort()
    return destinations[order[known.searchsorted(ids.to_numpy(), sorter=order)], columns]


def _path_ids(closed: pl.DataFrame, destinations: pl.DataFrame, width_m: float) -> pl.Series:
    origins, ends = (_at(closed[end], destinations, "lon", "lat", "radius_m") for end in PAIR)
    leaders = first_on_route(
        closed["geometry"],
        closed.select(pl.struct(PAIR).rle_id()).to_series().to_numpy().astype(np.int64),
        np.column_stack([origins["radius_m"], ends["radius_m"]]) + width_m,
        width_m,
    )
    firsts = (
        origins.with_columns(closed["start"], row=pl.int_range(pl.len(), dtype=pl.Int64))[
            np.unique(leaders)
        ]
    ).sort("start", "row")
    ids = np.empty(closed.height, np.int64)
    ids[firsts["row"].to_numpy()] = stable_ids(firsts).to_numpy()
    return pl.Series(ids[leaders])


def _paths(closed: pl.DataFrame) -> pl.DataFrame:
    # The trip of middling length stands for its path: it has no detour, and cuts no corner.
    by_length = closed.sort("distance_m", maintain_order=True)
    return (
        by_length.group_by("path", *PAIR)
        .agg(
            pl.col("distance_m", "geometry").get((pl.len() - 1) // 2),
            trips=pl.len(),
            typical_s=pl.median("duration_s"),
        )
        .with_columns(share=pl.col("trips") / pl.col("trips").sum().over(PAIR))
        .sort("trips", *PAIR, "path", descending=[True, False, False, False])
        .select(PATHS.names())
    )


def _flows(closed: pl.DataFrame, destinations: pl.DataFrame) -> pl.DataFrame:
    flows = (
        closed.filter(ONE_WAY)
        .group_by(PAIR)
        .agg(
            trips=pl.len(),
            subjects=pl.n_unique("subject"),
            typical_s=pl.median("duration_s"),
            distance_m=pl.median("distance_m"),
        )
        .sort("trips", *PAIR, descending=[True, False, False])
    )
    start, end = (
        _at(flows[end], destinations, "lon", "lat").select("lon", "lat").to_numpy(writable=True)
        for end in PAIR
    )
    end[:, 0] = near_lon(end[:, 0], start[:, 0])
    lines = shapely.to_wkb(shapely.linestrings(np.stack([start, end], axis=1)))
    return flows.with_columns(geometry=pl.Series(lines.tolist(), dtype=pl.Binary)).select(
        FLOWS.names()
    )
