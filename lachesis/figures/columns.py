"""How a declared column reads to people: its title, and the kind of value that it holds."""

import re
from typing import TypedDict

import polars as pl

from lachesis.errors import InputError

_UNITS = {"s": "duration", "m": "distance", "mps": "speed", "deg": "angle", "mps2": "acceleration"}
_POSITION = re.compile(r"(^|_)(lon|lat|longitude|latitude)($|_)", re.IGNORECASE)
_BY_NAME = {
    "subject": "subject",
    "destination": "destination",
    "origin": "destination",
    "flag": "flag",
    **dict.fromkeys(["event", "warning", "cause"], "flag"),
    **dict.fromkeys(
        ["confidence", "probability", "accuracy", "coverage", "top_1", "top_5"], "share"
    ),
    **dict.fromkeys(["path", "cluster", "parent", "episode", "encounter", "step"], "id"),
    "hour_of_week": "hour",
    **dict.fromkeys(["precision", "recall", "fix_success"], "share"),
}
_TITLES = {
    "lon": "Longitude",
    "lat": "Latitude",
    "total_s": "Total time",
    "typical_s": "Typical time",
    "night_share": "At night",
    "timezone": "Time zone",
    "flag": "Reason",
    "pois": "POIs",
    "auc": "AUC",
    "days": "Days tracked",
    "entropy_bits": "Entropy (bits)",
    "events_per_100km": "Events per 100 km",
    "nearest_lon": "Nearest longitude",
    "nearest_lat": "Nearest latitude",
}
_TITLES_IN = {("destinations", "role"): "Suggested", ("visitors", "role"): "Suggested"}
_UNREADABLE = {"place", "poi"}


class Column(TypedDict):
    name: str
    title: str
    type: str


def describe(schema: pl.Schema, table: str = "") -> list[Column]:
    """Positions go last, since the map says it better."""
    names = [
        name for name, dtype in schema.items() if name not in _UNREADABLE and dtype != pl.Binary
    ]
    return [
        Column(
            name=name,
            title=_TITLES_IN.get((table, name)) or _title(name),
            type=_type(name, schema[name]),
        )
        for name in sorted(names, key=lambda name: name in ("lon", "lat"))
    ]


def column_of(table: pl.DataFrame, name: str) -> Column:
    known = {column["name"]: column for column in describe(table.schema)}
    if name not in known:
        raise InputError(f"There is no column {name!r}. Choose from: {', '.join(known)}.")
    return known[name]


def _title(name: str) -> str:
    stem, _, suffix = name.rpartition("_")
    words = stem if stem and suffix in _UNITS else name
    return _TITLES.get(name) or words.replace("_", " ").capitalize()


def _type(name: str, dtype: pl.DataType) -> str:
    stem, _, suffix = name.rpartition("_")
    if name in _BY_NAME:
        return _BY_NAME[name]
    if dtype.is_numeric() and _POSITION.search(name):
        return "degrees"
    if dtype == pl.Datetime:
        return "time"
    if dtype == pl.Boolean:
        return "boolean"
    if not dtype.is_numeric():
        return "text"
    return "share" if "share" in name.split("_") else _UNITS.get(suffix if stem else "", "number")
