"""The inverse-square model (Sun 2016): an activity draws in proportion to its number of POIs in
reach, over the squared distance to the nearest of them."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit

from lachesis.activities.availability import available
from lachesis.activities.nearby import within_reach
from lachesis.activities.starters import activities_of
from lachesis.activities.tables import IGNORE
from lachesis.places.geometry import Floats, Indices

# What lies beyond a stop's farthest fix and is still within a short walk, or within GPS error.
MARGIN_M = 100
MAX_DEFAULT_REACH_M = 2_000
FLOOR_M = 20.0


class Scored(NamedTuple):
    """`stop` and `poi` are rows of the stops, and of `pois`."""

    pois: pl.DataFrame  # those that are not ignored, with their `activity`
    evidence: pl.DataFrame  # `nearby.PAIRS` and `share`
    scores: pl.DataFrame  # stop, activity, rank, share, pois, nearest_m, and its `poi`
    shut_out: pl.Series  # stops with a POI in reach that was not available


def default_reach_m() -> pl.Expr:
    return ((pl.col("radius_m") / 10).ceil() * 10 + MARGIN_M).clip(upper_bound=MAX_DEFAULT_REACH_M)


def counting(pois: pl.DataFrame, categories: pl.DataFrame) -> pl.DataFrame:
    """The POIs that are not ignored, with their `activity`. Their order settles ties."""
    pois = pois.with_columns(activities_of(pois["category"], categories))
    return pois.filter(pl.col("activity") != IGNORE).sort("poi")


def score_stops(
    stops: pl.DataFrame, pois: pl.DataFrame, categories: pl.DataFrame, floor_m: float = FLOOR_M
) -> Scored:
    """Score stops that have `start`, `end`, `lon`, `lat` and `reach_m`."""
    pois = counting(pois, categories)
    lon, lat, reach_m = (stops[name].to_numpy() for name in ("lon", "lat", "reach_m"))
    pairs = within_reach(lon, lat, reach_m, pois["geometry"])
    is_available = available(pairs, stops, pois)
    shut_out = pairs["stop"].filter(~is_available).unique()
    pairs = pairs.filter(is_available)

    names = pois["activity"].unique().sort()
    activity = pois["activity"].cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)
    stop, poi, distance_m = (pairs[name].to_numpy() for name in ("stop", "poi", "distance_m"))
    poi_share, nearest, count, rank = _share_out(stop, poi, distance_m, activity, floor_m)
    scores = pl.DataFrame(
        {
            "stop": stop[nearest],
            "activity": names.gather(activity[poi[nearest]]),
            "rank": rank,
            "share": poi_share[nearest] * count,
            "pois": count,
            "nearest_m": distance_m[nearest],
            "poi": poi[nearest],
        }
    )
    return Scored(pois, pairs.with_columns(share=poi_share), scores, shut_out)


@njit(cache=True, nogil=True)
def _share_out(
    stop: Indices, poi: Indices, distance_m: Floats, activity: Indices, floor_m: float
) -> tuple[Floats, Indices, Indices, Indices]:
    """Each pair's share; then, for each stop's activities from the best down, the nearest pair,
    the number of POIs and the rank. An activity's POIs share its score equally."""
    share = np.empty(len(stop))
    nearest, count, rank = np.empty_like(stop), np.empty_like(stop), np.empty_like(stop)
    pairs_of = np.zeros(len(activity), np.int64)
    nearest_of = np.empty(len(activity), np.int64)
    first = rows = 0
    while first < len(stop):
        end = first
        while end < len(stop) and stop[end] == stop[first]:
            kind = activity[poi[end]]
            best = nearest_of[kind] if pairs_of[kind] else end
            if (distance_m[end], poi[end]) <= (distance_m[best], poi[best]):
                nearest_of[kind] = end
            pairs_of[kind] += 1
            end += 1
        total = 0.0
        for pair in range(first, end):
            share[pair] = max(distance_m[nearest_of[activity[poi[pair]]]], floor_m) ** -2
            total += share[pair]
        top = rows
        for pair in range(first, end):
            share[pair] /= total
            kind = activity[poi[pair]]
            if nearest_of[kind] != pair:
                continue
            place, key = rows, (-share[pair] * pairs_of[kind], distance_m[pair], kind)
            while place > top:
                above = nearest[place - 1]
                if (
                    -share[above] * count[place - 1],
                    distance_m[above],
                    activity[poi[above]],
                ) < key:
                    break
                nearest[place], count[place] = above, count[place - 1]
                place -= 1
            nearest[place], count[place], rank[rows] = pair, pairs_of[kind], rows - top + 1
            pairs_of[kind] = 0
            rows += 1
        first = end
    return share, nearest[:rows], count[:rows], rank[:rows]
