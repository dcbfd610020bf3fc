"""POIs, categories and checks as the command line and notebooks give them: paths or tables."""

import logging
from collections.abc import Mapping
from os import PathLike
from typing import Any
from urllib.parse import parse_qs

import polars as pl
from pydantic import ValidationError

from lachesis.activities.tables import CATEGORIES
from lachesis.errors import InputError, ParamError
from lachesis.io.files import Source
from lachesis.io.layers import sheets
from lachesis.io.layers.checks import ACTIVITIES, Findings, as_checks, read_categories, read_checks
from lachesis.io.layers.features import given_layers
from lachesis.io.layers.forms import LayerChoice
from lachesis.io.layers.pois import as_pois
from lachesis.io.rows.table import LINE

NAMED_FEATURES = 5
logger = logging.getLogger(__name__)


def pois(source: Any, answers: Mapping[str, Any]) -> pl.DataFrame:
    """From a table, a path, or a list of them. A path may end in `?category=TYPE&CURRENT=Open`."""
    if isinstance(source, list | tuple):
        joined = pl.concat(pois(each, answers) for each in source)
        return joined.with_columns(poi=pl.int_range(1, pl.len() + 1).cast(pl.String))
    path, layers, query = given_layers(source, "pois")
    table, report = as_pois(path, layers, _choice(query, answers))
    for verb, notes in ("left out", report.skipped), ("repaired", report.repaired):
        if notes:
            named = "; ".join(f"{note.feature} {note.reason}" for note in notes[:NAMED_FEATURES])
            more = "; and more" * (len(notes) > NAMED_FEATURES)
            logger.warning("%s: %s %s: %s%s.", path, f"{len(notes):,}", verb, named, more)
    return table


def places(source: Any, answers: Mapping[str, Any]) -> pl.DataFrame:
    areas = pois(source, answers)
    return areas.select(place="poi", name=pl.coalesce("name", "category"), geometry="geometry")


def checks(source: Any, answers: Mapping[str, Any], of: Findings = ACTIVITIES) -> pl.DataFrame:
    if isinstance(source, list):
        return pl.concat(checks(each, answers, of) for each in source)
    settled = answers.get("timezone"), answers.get("date_order")
    if isinstance(source, str | PathLike | Source):
        return read_checks(source, *settled, of)
    return as_checks("checks", sheets.as_text(_numbered(source)), *settled, of)


def categories(source: Any, answers: Mapping[str, Any]) -> pl.DataFrame:
    if isinstance(source, str | PathLike | list):
        return read_categories(source)
    if not set(CATEGORIES) <= set((table := pl.DataFrame(source)).columns):
        raise InputError("Categories need the columns category and activity.")
    return table.select(CATEGORIES.names()).cast(CATEGORIES)


def _numbered(table: Any) -> pl.DataFrame:
    return pl.DataFrame(table).with_row_index(LINE, 1)


def _choice(query: str, answers: Mapping[str, Any]) -> LayerChoice:
    """Any key that is not one of a choice's own names an attribute to filter on."""
    filters = parse_qs(query.replace("+", "%2B"), keep_blank_values=True)
    own = {key: filters.pop(key)[-1] for key in LayerChoice.model_fields if key in filters}
    try:
        return LayerChoice.model_validate({"crs": answers.get("crs"), "filters": filters} | own)
    except ValidationError as invalid:
        raise ParamError.explaining(invalid) from None
