"""Destinations: the places where stays gather."""

from typing import Annotated

import polars as pl
from pydantic import AfterValidator, Field

from lachesis.analyses.declaration import RESOLVED, Analysis, Kind, Output, Params, Scope, Tables
from lachesis.places.tables import DESTINATIONS, HOURS, LEVELS, VISITORS, VISITS


def _known_zone(name: str) -> str:
    from lachesis.io.rows.zones import zone_named

    return zone_named(name.strip())


Zone = Annotated[str, Field(max_length=64), AfterValidator(_known_zone)]


class DestinationParams(Params):
    scale_m: float | None = Field(
        None,
        ge=1,
        le=1_000_000,
        title="Size of a destination",
        description="No stay lies farther than this from the centre of its destination. Left "
        "empty, it is about the width of a typical stay, and at least 100 m.",
    )
    shared_destinations: bool = Field(
        True,
        title="Share destinations between subjects",
        description="Subjects that stop in the same place visit one destination. Switch this off "
        "to give each subject its own.",
    )
    timezone: Zone | None = Field(
        None,
        title="Time zone",
        description="The clock for nights and hours of the week, such as Europe/Rome or +02:00. "
        "Left empty, each destination keeps the time of where it is.",
    )
    suggest_roles: bool = Field(
        True,
        title="Suggest home and work",
        description="Mark where each person spends nights and working days, when that is clear. "
        "Switch this off for animals and vehicles.",
    )


def compute(params: DestinationParams, tables: Tables) -> Tables:
    from lachesis.places.destinations import default_scale_m, find_destinations

    scale_m = params.scale_m or default_scale_m(tables["stays"])
    found = find_destinations(
        tables["stays"],
        tables["places"],
        scale_m,
        shared=params.shared_destinations,
        timezone=params.timezone,
        suggest_roles=params.suggest_roles,
    )
    zones = found["destinations"]["timezone"].unique()
    used = pl.DataFrame(
        [(None, scale_m, zones.item() if len(zones) == 1 else None)],
        {"subject": pl.String, "scale_m": pl.Float64, "timezone": pl.String},
        orient="row",
    )
    chosen = [name for name, value in params if value is None]
    return found | {RESOLVED: used.select("subject", *chosen)} if chosen else found


FIND_DESTINATIONS = Analysis(
    name="destinations",
    question="Which places do they go to?",
    method="Stays were grouped into destinations, after Hariharan and Toyama (2004), by merging "
    "the closest pair of clusters for as long as every stay remained within a set distance of its "
    "cluster's medoid.",
    version=2,
    params=DestinationParams,
    scope=Scope.PROJECT,
    takes=("stays", "places"),
    gives=(
        Output("destinations", "Destinations", Kind.DESTINATIONS, DESTINATIONS),
        Output("visits", "Visits", Kind.TABLE, VISITS),
        Output("visitors", "Visitors", Kind.TABLE, VISITORS),
        Output("hours", "Hours of the week", Kind.TABLE, HOURS),
        Output("levels", "Destinations at larger scales", Kind.TABLE, LEVELS),
    ),
    compute=compute,
)
