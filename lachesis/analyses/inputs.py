"""Tables that people enter, as opposed to those that analyses compute."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from lachesis.activities.tables import CATEGORIES, CHECKS, POIS
from lachesis.errors import InputError
from lachesis.places.tables import PLACES

# Each is empty unless given.
INPUTS = {"places": PLACES, "pois": POIS, "categories": CATEGORIES, "checks": CHECKS}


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
    return {name: _read(name, source, answers or {}) for name, source in given.items()}


def _read(name: str, source: Any, answers: Mapping[str, Any]) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame) and source.schema == INPUTS[name]:
        return source
    from lachesis.io.layers import given

    if name == "places":
        areas = given.pois(source, answers)
        return areas.select("geometry", place="poi", name=pl.coalesce("name", "category"))[
            PLACES.names()
        ]
    readers = {"pois": given.pois, "categories": given.categories, "checks": given.checks}
    return readers[name](source, answers)
