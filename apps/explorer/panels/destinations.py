"""What the workspace says about destinations beyond their own rows."""

from typing import Any

import polars as pl
import shapely

from apps.explorer.caching.tables import matching, optional_table, prepared, table_of
from apps.explorer.panels import activities
from apps.runs.models import Run
from apps.runs.results import subject_names
from lachesis.maps.atlas import Choice

LISTED = 8


def names(run: Run) -> dict[int, str]:
    """What people called destinations, or else what they seem to be, and whose."""
    if (destinations := optional_table(run, "destinations")) is None:
        return {}
    holders = table_of(run, "visitors").drop_nulls("role")
    who = pl.col("subject").replace(subject_names(run.project)).min()
    roles = pl.col("role").unique().sort().str.join(" or ")
    guess = (
        pl.when(pl.len() == 1)
        .then(pl.format("{}\N{RIGHT SINGLE QUOTATION MARK}s {}?", who, roles))
        .otherwise(pl.format("{} and {} more: {}?", who, pl.len() - 1, roles))
    )
    guesses = holders.group_by("destination").agg(name=guess)
    return dict(guesses.rows() + destinations.select("destination", "name").drop_nulls().rows())


def with_own_roles(run: Run, destinations: pl.DataFrame, choice: Choice) -> pl.DataFrame:
    """Where subjects are chosen, a destination's `role` is what it is to them."""
    if choice.subjects is None:
        return destinations
    theirs = matching(table_of(run, "visitors"), choice).drop_nulls("role")
    roles = theirs.sort("total_s").unique("destination", keep="last")
    role = pl.col("destination").replace_strict(
        roles["destination"], roles["role"], default=None, return_dtype=pl.String
    )
    return destinations.with_columns(role=role)


def with_chosen_time(run: Run, destinations: pl.DataFrame, choice: Choice) -> pl.DataFrame:
    """With a `total_s` of the chosen visits alone, by which the map ranks and sizes them."""
    if choice == Choice():
        return destinations
    visits = matching(table_of(run, "visits"), choice)
    seconds = (pl.col("end") - pl.col("start")).dt.total_seconds().cast(pl.Float64)
    totals = visits.group_by("destination").agg(total_s=seconds.sum())
    return destinations.update(totals, on="destination")


def flows_at_scale(run: Run, flows: pl.DataFrame, scale_m: float) -> pl.DataFrame:
    """Flows summed between the groups that destinations form at a larger scale."""
    levels = table_of(run, "levels")
    for level in levels.filter(pl.col("scale_m") < scale_m).sort("scale_m").partition_by("scale_m"):
        parents = pl.col("origin", "destination").replace(level["cluster"], level["parent"])
        flows = flows.with_columns(parents)
    centres = levels.filter(scale_m=scale_m).select("cluster", "lon", "lat")
    summed = (
        flows.filter(pl.col("origin") != pl.col("destination"))
        .group_by("origin", "destination")
        .agg(pl.sum("trips"))
        .join(centres, left_on="origin", right_on="cluster")
        .join(centres, left_on="destination", right_on="cluster", suffix="_to")
    )
    ends = summed.select("lon", "lat", "lon_to", "lat_to").to_numpy().reshape(-1, 2, 2)
    lines = pl.Series("geometry", shapely.to_wkb(shapely.linestrings(ends)).tolist(), pl.Binary)
    # They are rows of no table, so their keys are ones that pick nothing.
    return prepared(summed.select("trips", lines)).with_columns(_key="summed" + pl.col("_key"))


def related(run: Run, name: str, row: pl.DataFrame) -> dict[str, Any]:
    """The rows of other outputs that belong in a row's details."""
    values = row.row(0, named=True)

    def rows(output: str, heaviest: str | None = None, **same: str) -> pl.DataFrame | None:
        if (table := optional_table(run, output)) is None:
            return None
        found = table.filter(pl.col(theirs) == values[ours] for theirs, ours in same.items())
        found = found.sort(heaviest, descending=True).head(LISTED) if heaviest else found
        return readable(found)

    if name in ("stays", "activities"):
        start = "start" if name == "stays" else "stop_start"
        return {
            "stays": rows("stays", subject="subject", start=start),
            "visits": rows("visits", subject="subject", start=start),
            **activities.workings(run, values["subject"], values[start]),
        }
    if name == "destinations":
        visitors = table_of(run, "visitors").filter(destination=values["destination"])
        return {
            "roles": visitors.drop_nulls("role").select("subject", "role"),
            "hours": rows("hours", destination="destination"),
            "visitors": rows("visitors", "total_s", destination="destination"),
            "flows": rows("flows", "trips", origin="destination"),
            "pairs": _pairs(rows("encounters", destination="destination")),
        }
    if name in ("trips", "paths", "flows") and values["origin"] and values["destination"]:
        return {"paths": rows("paths", "trips", origin="origin", destination="destination")}
    return {}


def _pairs(encounters: pl.DataFrame | None) -> pl.DataFrame | None:
    """The pairs of subjects who met for longest, and the `start` and `end` of their longest."""
    if encounters is None:
        return None
    met = encounters.group_by("encounter").agg(
        pl.first("start", "end", "duration_s"), one=pl.min("subject"), other=pl.max("subject")
    )
    pairs = met.sort("duration_s", "start").group_by("one", "other")
    totals = pairs.agg(pl.last("start", "end"), total_s=pl.sum("duration_s"), times=pl.len())
    return totals.sort(-pl.col("total_s"), "start").head(LISTED)


def readable(table: pl.DataFrame) -> pl.DataFrame:
    return table.drop(pl.selectors.binary(), "_placed", strict=False)
