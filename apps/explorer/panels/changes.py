"""Which destinations the latest fixes have added or made to grow."""

from typing import Any

import polars as pl

from apps.explorer.caching.tables import optional_table
from apps.runs.models import Run
from apps.runs.tables import in_memory

MOST_LOOKED_BACK = 20  # runs


def with_changes(run: Run, destinations: pl.DataFrame) -> pl.DataFrame:
    """Add `change`: "new" if all its visits came with the latest fixes, and "grown" if some did."""
    return destinations.join(_changes(run), "destination", "left", maintain_order="left")


@in_memory
def _changes(run: Run) -> pl.DataFrame:
    now, before = (optional_table(each, "visits") for each in (run, _with_other_fixes(run)))
    if now is None or before is None:
        return pl.DataFrame(schema={"destination": pl.Int64, "change": pl.String})
    # Visits are compared, as destinations also change when people merge and split them.
    visits = now.join(before.select("subject", "start", was="end"), ["subject", "start"], "left")
    has_grown = (pl.col("end") > pl.col("was")).fill_null(True).any()
    change = pl.when(pl.col("was").is_null().all()).then(pl.lit("new"))
    return visits.group_by("destination").agg(change=change.when(has_grown).then(pl.lit("grown")))


def _with_other_fixes(run: Run) -> Run | None:
    """The last run that found its stops in other fixes, unless settings have changed since."""
    settings, parts = _stops_of(run)
    earlier = Run.objects.done().filter(project=run.project_id, created__lt=run.created)
    for other in earlier.filter(expired=False)[:MOST_LOOKED_BACK]:
        its_settings, its_parts = _stops_of(other)
        if its_parts and its_settings != settings:
            return None
        if its_parts and its_parts != parts:
            return other
    return None


def _stops_of(run: Run) -> tuple[list[Any], set[Any]]:
    """The steps that lead up to a run's stops, and the parts that hold them."""
    if (detector := run.plan.provider("stays")) is None:
        return [], set()
    last = [step["analysis"] for step in run.steps].index(detector.name)
    parts = run.parts.filter(analysis=detector.name).values_list("pk", flat=True)
    return run.steps[: last + 1], set(parts)
