"""Destinations as sites to review or visit, and the subjects that met at them."""

from datetime import timedelta

import numpy as np
import polars as pl
import shapely

from lachesis.activities.checks import matches, numbered
from lachesis.activities.nearby import within_reach
from lachesis.activities.scoring import counting
from lachesis.errors import InputError
from lachesis.geodesy import METRES_PER_DEGREE

# A POI this near to a destination is at it, however tight its visits are.
MIN_RADIUS_M = 50
# A polygon this large is land cover, of which CORINE's smallest is 25 ha. Like a road or a river
# that passes by, it does not say what is at a site.
LANDSCAPE_M2 = 200_000
# A return this soon after a checked visit is to the same thing. A later one may be a new kill.
STILL_CHECKED = timedelta(days=14)
MAX_ENCOUNTERS = 20_000_000
DURATION_S = (pl.col("end") - pl.col("start")).dt.total_microseconds() / 1e6


def find_sites(
    destinations: pl.DataFrame,
    visits: pl.DataFrame,
    pois: pl.DataFrame,
    categories: pl.DataFrame,
    checks: pl.DataFrame,
) -> dict[str, pl.DataFrame]:
    """The tables `sites`, `site_users` and `encounters`."""
    met = encounters(visits)
    meetings = met.group_by("destination").agg(encounters=pl.len() // 2)
    sites = (
        destinations.join(
            _nearest_pois(destinations, counting(pois, categories)), "destination", how="left"
        )
        .join(_findings(visits, checks), "destination", how="left")
        .join(meetings, "destination", how="left")
        .with_columns(
            pl.col("encounters").fill_null(0),
            # The id outlasts new fixes, which the rank does not. Older units show ten characters.
            name=pl.format("S{}", "destination"),
            description=pl.format(
                "used for {} h, last {}",
                (pl.col("total_s") / 3_600).round().cast(pl.Int64),
                pl.col("last_visit").dt.date(),
            ),
            labelled=pl.col("poi").is_not_null(),
            checked=pl.col("checked").fill_null(False),
        )
        .sort("rank")
    )
    return {"sites": sites, "site_users": _users(visits), "encounters": met}


def encounters(visits: pl.DataFrame) -> pl.DataFrame:
    """Every overlap in time of two subjects' visits to one destination."""
    visits = visits.sort("destination", "start", "end", "lon", "lat", "subject").with_columns(
        row=pl.int_range(pl.len())
    )
    later = pl.col("start").search_sorted(pl.col("end")) + pl.first("row")
    visits = visits.with_columns(after=later.over("destination") if visits.height else "row")
    if (visits["after"] - visits["row"] - 1).clip(0).sum() > MAX_ENCOUNTERS:
        raise InputError(
            f"There are more encounters than the limit of {MAX_ENCOUNTERS:,}. Use a smaller size "
            "of destination, or fewer subjects."
        )
    return (
        visits.select("subject", "end", "row", other=pl.int_ranges(pl.col("row") + 1, "after"))
        .explode("other")
        .join(visits, left_on="other", right_on="row", suffix="_other")
        .with_columns(end=pl.min_horizontal("end", "end_other"))
        .sort("start", "destination", "other", "row")
        .select(
            "destination",
            "start",
            "end",
            encounter=pl.int_range(pl.len()) + 1,
            subject=pl.concat_list("subject", "subject_other"),
            duration_s=DURATION_S,
        )
        .explode("subject")
    )


def _nearest_pois(destinations: pl.DataFrame, pois: pl.DataFrame) -> pl.DataFrame:
    lon, lat = destinations["lon"].to_numpy(), destinations["lat"].to_numpy()
    radius_m = destinations["radius_m"].clip(MIN_RADIUS_M).to_numpy()
    pairs = within_reach(lon, lat, radius_m, pois["geometry"])
    shapes = shapely.from_wkb(pois["geometry"].to_numpy())
    site, poi = pairs["stop"].to_numpy(), pairs["poi"].to_numpy()
    area_m2 = shapely.area(shapes)[poi] * METRES_PER_DEGREE**2 * np.cos(np.radians(lat[site]))
    is_local = (area_m2 < LANDSCAPE_M2) & (shapely.get_dimensions(shapes)[poi] != 1)
    pairs = pairs.filter(is_local | pois["confirmed"].fill_null(False).to_numpy()[poi])
    pairs = pairs.sort("distance_m", "poi").unique("stop", keep="first")
    nearest = pois.select("poi", "category")[pairs["poi"]]
    return nearest.with_columns(destinations["destination"].gather(pairs["stop"]))


def _findings(visits: pl.DataFrame, checks: pl.DataFrame) -> pl.DataFrame:
    """The latest finding at each site, and whether it still stands for the site's last use."""
    found = matches(numbered(checks), visits).unique("row", keep="first").sort("check")
    found = visits.select("destination", "end")[found["row"]].with_columns(found["activity"])
    last_use = visits.group_by("destination").agg(last_start=pl.max("start"))
    return (
        found.group_by("destination")
        .agg(pl.last("activity"), pl.max("end"))
        .join(last_use, "destination")
        .select(
            "destination", "activity", checked=pl.col("last_start") - pl.col("end") <= STILL_CHECKED
        )
    )


def _users(visits: pl.DataFrame) -> pl.DataFrame:
    return (
        visits.group_by("subject", "destination")
        .agg(pl.min("start"), total_s=DURATION_S.sum().round(6), visits=pl.len())
        .sort("subject", -pl.col("total_s"), "start")
        .with_columns(
            rank=pl.int_range(pl.len()).over("subject") + 1,
            share=(pl.col("total_s") / pl.sum("total_s").over("subject")).fill_nan(0),
        )
    )
