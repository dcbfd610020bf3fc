"""What the workspace says about destinations beyond their own rows."""

from typing import Any

import polars as pl

from apps.explorer.tables import optional_table
from apps.runs.models import Run

LISTED = 8


def with_changes(run: Run, destinations: pl.DataFrame) -> pl.DataFrame:
    """Add `change`: "new" or "grown" against the run before this one, if there is one."""
    earlier = Run.objects.done().filter(project=run.project_id, expired=False)
    before = optional_table(earlier.filter(created__lt=run.created).first(), "destinations")
    if before is None:
        return destinations.with_columns(change=pl.lit(None, pl.String))
    before = before.select("destination", visits_before="visits", total_before="total_s")
    has_grown = (pl.col("visits") > pl.col("visits_before")) | (
        pl.col("total_s") > pl.col("total_before") + 1
    )
    change = pl.when(pl.col("visits_before").is_null()).then(pl.lit("new"))
    return (
        destinations.join(before, "destination", "left", maintain_order="left")
        .with_columns(change=change.when(has_grown).then(pl.lit("grown")))
        .drop("visits_before", "total_before")
    )


def names(run: Run) -> dict[int, str]:
    """What people called destinations, or else what they seem to be."""
    if (destinations := optional_table(run, "destinations")) is None:
        return {}
    guess = pl.format("{}? #{}", pl.col("role").str.to_titlecase(), "destination")
    return dict(destinations.select("destination", pl.coalesce("name", guess)).drop_nulls().rows())


def related(run: Run, name: str, row: pl.DataFrame) -> dict[str, Any]:
    """The rows of other outputs that belong in a row's details."""
    values = row.row(0, named=True)

    def rows(output: str, heaviest: str | None = None, **same: str) -> pl.DataFrame | None:
        if (table := optional_table(run, output)) is None:
            return None
        found = table.filter(pl.col(theirs) == values[ours] for theirs, ours in same.items())
        found = found.sort(heaviest, descending=True).head(LISTED) if heaviest else found
        return readable(found)

    if name == "stays":
        return {"visits": rows("visits", subject="subject", start="start")}
    if name == "destinations":
        return {
            "hours": rows("hours", destination="destination"),
            "visitors": rows("visitors", "total_s", destination="destination"),
            "flows": rows("flows", "trips", origin="destination"),
        }
    if name in ("trips", "paths", "flows") and values["origin"] and values["destination"]:
        return {"paths": rows("paths", "trips", origin="origin", destination="destination")}
    return {}


def readable(table: pl.DataFrame) -> pl.DataFrame:
    return table.drop(pl.selectors.binary(), "_placed", strict=False)
