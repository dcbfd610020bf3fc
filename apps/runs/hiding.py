"""Which of a project's places an export hides."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from apps.pois.tables import poi_table
from apps.projects.models import Project
from apps.runs.history import latest_of
from apps.runs.models import Run
from apps.runs.starting import standard_targets
from apps.runs.tables import table_of
from lachesis.errors import InputError

if TYPE_CHECKING:
    from lachesis.tables.privacy import Zones


def hider(project: Project, query: Mapping[str, Any]) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Does to a table what a query's `sensitive` asks."""
    if query["sensitive"] == "keep":
        return lambda table: table
    zones = zones_of(project, query["sensitive_m"])
    return lambda table: zones.hide(table, query["sensitive"])


def zones_of(project: Project, radius_m: float) -> "Zones":
    from lachesis.tables.privacy import Zones, sensitive_places

    run = _current(project, "destinations")
    tables = [table_of(run, "destinations"), table_of(run, "visitors"), poi_table(project)]
    if "activities" in standard_targets(project):
        tables.append(table_of(_current(project, "activities"), "activities"))
    return Zones(sensitive_places(*tables), radius_m)


def _current(project: Project, analysis: str) -> Run:
    run = latest_of(project, analysis)
    # Older results would miss a home that has come since.
    if not run or run.revision != project.revision:
        raise InputError(
            f"Sensitive places are found among the {analysis}, which are not up to date. "
            "Open the map, or POST to runs/refresh/, and try again."
        )
    return run
