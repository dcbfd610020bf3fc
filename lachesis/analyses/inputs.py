"""Tables that come from outside, as opposed to those that analyses compute."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import polars as pl

from lachesis.activities.tables import CATEGORIES, CHECKS, POIS
from lachesis.analyses.declaration import MODEL
from lachesis.errors import InputError
from lachesis.learning.files import MODEL_FILE
from lachesis.places.tables import PLACES
from lachesis.tables.labels import LABELS, VALUES
from lachesis.tables.sensors import SAMPLES, SENSORS
from lachesis.telematics.roads import SPEED_LIMITS


@dataclass(frozen=True)
class Input:
    columns: pl.Schema
    # A function of a path or a table, and of the answers. Named, so that it is imported on use.
    reader: str


# Each is empty unless given.
INPUTS = {
    "places": Input(PLACES, "lachesis.io.layers.given:places"),
    "pois": Input(POIS, "lachesis.io.layers.given:pois"),
    "categories": Input(CATEGORIES, "lachesis.io.layers.given:categories"),
    "checks": Input(CHECKS, "lachesis.io.layers.given:checks"),
    **{name: Input(LABELS, f"lachesis.io.layers.labels:{name}") for name in VALUES},
    "speed_limits": Input(SPEED_LIMITS, "lachesis.io.layers.roads:speed_limits"),
    SENSORS: Input(SAMPLES, "lachesis.io.sensors.given:sensors"),
    MODEL: Input(MODEL_FILE, "lachesis.learning.files:read"),
}


def entered(
    given: Mapping[str, Any], answers: Mapping[str, Any] | None = None
) -> dict[str, pl.DataFrame]:
    """Inputs by name, each from a path or from a polars or pandas table.

    `answers` may hold a `timezone`, `date_order` and `crs`, for what the inputs leave open.
    """
    if unknown := [name for name in given if name not in INPUTS]:
        raise InputError(
            f"There is no input called {unknown[0]!r}. Choose from: {', '.join(INPUTS)}."
        )
    return {name: _read(INPUTS[name], source, answers or {}) for name, source in given.items()}


def rows_about(subjects: pl.Series, table: pl.DataFrame) -> pl.DataFrame:
    """What of a table concerns these subjects: their rows, and those that are nobody's."""
    if "subject" not in table.columns or table.is_empty():
        return table
    theirs = pl.col("subject").is_in(subjects.cast(table.schema["subject"]).implode())
    return table.filter(theirs.fill_null(True))


def _read(kind: Input, source: Any, answers: Mapping[str, Any]) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame) and source.schema == kind.columns:
        return source
    return resolve_name(kind.reader)(source, answers)
