"""A layer of roads as speed limits."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
import polars as pl
import shapely

from lachesis.errors import InputError, ParamError
from lachesis.io.layers import shapes
from lachesis.io.layers.features import Layer, given_layers
from lachesis.io.layers.pois import column_called, crs_of, filled_columns
from lachesis.io.layers.sheets import spelled
from lachesis.io.rows import cells
from lachesis.telematics.roads import SPEED_LIMITS

MPS = {"kmh": 1 / 3.6, "mph": 0.44704, "mps": 1.0}
_UNITS = {"kmh": "kmh", "kph": "kmh", "km/h": "kmh", "mph": "mph", "mps": "mps", "m/s": "mps"}
_NAMES = "maxspeed speedlimit speedlmt speedlim spdlimit postedspeed limit vmax speed"
_SPELLINGS = " ".join(name + unit for name in _NAMES.split() for unit in ("kmh", "kph", *MPS, ""))
# OpenStreetMap's `highway` values on which nobody drives.
_PATHS = ("footway", "cycleway", "path", "steps", "pedestrian", "bridleway", "corridor", "platform")
_FASTEST_MPS = 60


def speed_limits(source: Any, answers: Mapping[str, Any]) -> pl.DataFrame:
    """From a table or a path, which may end in `?limit_column=SPEED&limit_unit=mph`.

    `answers` may hold those two, and a `crs`. Roads with no limit get a null one.
    """
    if isinstance(source, list):
        return pl.concat(speed_limits(each, answers) for each in source)
    name, layers, query = given_layers(source, "speed_limits")
    answers = {**answers, **dict(parse_qsl(query))}
    layers = [layer for layer in layers if _are_roads(layer).any()]
    if not layers:
        raise InputError(f"{name} has no roads. They must be lines.")
    columns = [_limit_column(layer, answers.get("limit_column")) for layer in layers]
    if not any(columns):
        names = ", ".join(
            dict.fromkeys(n for each in layers for n in filled_columns(each.attributes))
        )
        problem = f"Which attribute of {name} is the speed limit? It has: {names or 'none'}."
        raise ParamError({"limit_column": problem})
    roads = pl.concat(
        _read(name, layer, column, answers)
        for layer, column in zip(layers, columns, strict=True)
        if column
    )
    if not roads["limit_mps"].count():
        raise InputError(f"No road in {name} has a speed limit, such as 50 or 30 mph.")
    return roads


def _are_roads(layer: Layer) -> np.ndarray:
    lines = np.isin(shapely.get_type_id(layer.shapes), (1, 2, 5))
    if layer.format != "OpenStreetMap":
        return lines
    return lines & (~layer.attributes["highway"].is_in(_PATHS)).fill_null(False).to_numpy()


def _limit_column(layer: Layer, answer: str | None) -> str | None:
    if answer:
        return column_called(layer, answer)
    return next(iter(spelled(layer.attributes.columns, _SPELLINGS)), None)


def _read(file: str, layer: Layer, column: str, answers: Mapping[str, Any]) -> pl.DataFrame:
    kept = _are_roads(layer)
    texts = layer.attributes[column].filter(kept).str.to_lowercase().str.replace(",", ".")
    # Of several limits, such as "50;70", the highest counts. Words, such as "none", give none.
    written = texts.str.extract_all(r"-?[0-9]+(\.[0-9]+)?")
    numbers = written.list.eval(pl.element().cast(float)).list.max()
    numbers = numbers.set(~numbers.is_between(1, 400).fill_null(False), None)
    units = texts.str.extract(f"({'|'.join(_UNITS)})").replace(_UNITS)
    if (numbers.is_not_null() & units.is_null()).any():
        units = units.fill_null(_unit(file, column, answers.get("limit_unit")))
    limits = numbers * units.replace_strict(MPS, default=None, return_dtype=pl.Float64)
    crs = crs_of(file, layer, answers.get("crs"))
    lines, _, faults = shapes.checked(shapes.in_degrees(layer.shapes[kept], crs))
    # Some layers write 255 or 999 for an unknown limit.
    known = limits.set((limits > _FASTEST_MPS).fill_null(False), None)
    roads = pl.DataFrame(
        [known.to_list(), shapely.to_wkb(lines).tolist()], SPEED_LIMITS, orient="col"
    )
    return roads.filter(~np.isin(np.arange(len(lines)), list(faults)))


def _unit(file: str, column: str, answer: str | None) -> str:
    """The unit of bare numbers. OpenStreetMap's `maxspeed` is in km/h unless it says otherwise."""
    spelling = cells.spelling(column)
    stated = next((unit for word, unit in _UNITS.items() if spelling.endswith(word)), None)
    answered = _UNITS.get((answer or "").strip().lower())
    if unit := stated or answered or ("kmh" if spelling == "maxspeed" and not answer else None):
        return unit
    problem = f"Is {column} in {file} in km/h or in miles an hour? Give limit_unit=kmh or mph."
    raise ParamError({"limit_unit": problem})
