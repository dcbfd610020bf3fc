"""How a declared column reads to people: its title, and the kind of value that it holds."""

import polars as pl

from lachesis.analyses.declaration import Output

_UNITS = {"s": "duration", "m": "distance", "mps": "speed", "deg": "angle"}
_BY_NAME = {
    "subject": "subject",
    "destination": "destination",
    "origin": "destination",
    "lon": "degrees",
    "lat": "degrees",
    "flag": "flag",
    "path": "id",
    "cluster": "id",
    "parent": "id",
    "episode": "id",
    "encounter": "id",
    "step": "id",
    "nearest_lon": "degrees",
    "nearest_lat": "degrees",
    "precision": "share",
    "recall": "share",
    "hour_of_week": "hour",
    "fix_success": "share",
}
_TITLES = {
    "lon": "Longitude",
    "lat": "Latitude",
    "total_s": "Total time",
    "typical_s": "Typical time",
    "night_share": "At night",
    "timezone": "Time zone",
    "flag": "Reason",
    "role": "Suggested",
    "pois": "POIs",
    "nearest_lon": "Nearest longitude",
    "nearest_lat": "Nearest latitude",
}
_UNREADABLE = {"geometry", "place", "poi"}


def describe(output: Output) -> list[dict[str, str]]:
    """Positions go last, since the map says it better."""
    names = [name for name in output.columns if name not in _UNREADABLE]
    return [
        {"name": name, "title": _title(name), "type": _type(name, output.columns[name])}
        for name in sorted(names, key=lambda name: name in ("lon", "lat"))
    ]


def _title(name: str) -> str:
    stem, _, suffix = name.rpartition("_")
    words = stem if stem and suffix in _UNITS else name
    return _TITLES.get(name) or words.replace("_", " ").capitalize()


def _type(name: str, dtype: pl.DataType) -> str:
    stem, _, suffix = name.rpartition("_")
    if name in _BY_NAME:
        return _BY_NAME[name]
    if dtype == pl.Datetime:
        return "time"
    if dtype == pl.Boolean:
        return "boolean"
    if not dtype.is_numeric():
        return "text"
    return "share" if suffix == "share" else _UNITS.get(suffix if stem else "", "number")
