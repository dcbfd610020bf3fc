"""The tables that analyses take from outside, as a project holds them."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import polars as pl
from django.utils.module_loading import import_string

from apps.projects.models import Project
from apps.sensors.store import read_samples
from apps.tracks.store import FixStore
from lachesis.analyses.declaration import RECORDED
from lachesis.analyses.inputs import INPUTS, rows_about
from lachesis.tables.labels import VALUES
from lachesis.tables.sensors import SENSORS

# For each table that people enter, a function of the project.
SUPPLIERS = {
    "places": "apps.places.inputs.place_table",
    "pois": "apps.pois.tables.poi_table",
    "categories": "apps.pois.tables.category_table",
    "checks": "apps.pois.tables.check_table",
    **{name: f"apps.travel.tables.{name}" for name in VALUES},
    "speed_limits": "apps.driving.limits.speed_limits",
}
# These change only with their subjects' revisions.
RECORDINGS = (RECORDED, SENSORS)


class Inputs:
    """Loads each entered table when it is first needed. `given` tables stand in for any."""

    def __init__(self, project: Project, given: Mapping[str, pl.DataFrame] | None = None) -> None:
        self.project, self.store, self.entered = project, FixStore(project), dict(given or {})

    def read(self, name: str, subjects: Collection[Any] | None = None) -> pl.DataFrame:
        """A table, or what of it concerns some subjects. Recordings need their subjects named."""
        if name == RECORDED:
            return self.store.read(subjects or [])
        if name == SENSORS:
            return read_samples(self.project, subjects or [])
        if name not in self.entered:
            supplier = SUPPLIERS.get(name)
            empty = INPUTS[name].columns.to_frame()
            self.entered[name] = import_string(supplier)(self.project) if supplier else empty
        if subjects is None:
            return self.entered[name]
        return rows_about(pl.Series(map(str, subjects), dtype=pl.String), self.entered[name])

    def among(self, names: Iterable[str], subjects: Collection[Any]) -> dict[str, pl.DataFrame]:
        """Those of the named tables that come from outside."""
        return {name: self.read(name, subjects) for name in {RECORDED, *INPUTS}.intersection(names)}


def digest(table: pl.DataFrame) -> str:
    text = table.with_columns(pl.col(pl.Binary).bin.encode("hex")).write_csv()
    return hashlib.sha256(text.encode()).hexdigest()
