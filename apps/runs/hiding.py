"""Which of a project's places an export hides."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from apps.pois.tables import poi_table
from apps.projects.models import Project
from apps.runs.history import latest_of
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

    run = latest_of(project, "destinations")
    # Older results would miss a home that has come since.
    if not run or run.revision != project.revision:
        raise InputError(
            "Sensitive places are found among the destinations, which are not up to date. "
            "Open the map, or POST to runs/refresh/, and try again."
        )
    tables = table_of(run, "destinations"), table_of(run, "visitors"), poi_table(project)
    return Zones(sensitive_places(*tables), radius_m)
