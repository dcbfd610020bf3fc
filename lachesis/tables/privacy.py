"""Hides sensitive places, such as homes and dens, in tables that are to be handed on.

A place is hidden by a circle about the centre of its cell on a fixed grid. Grids of different sizes
nest, so exports that are compared tell no more than the one with the smallest radius.
"""

import re
from collections.abc import Collection
from typing import Any, Literal

import numpy as np
import polars as pl
import polars.selectors as cs
import shapely
from scipy.spatial import KDTree

from lachesis.errors import InputError
from lachesis.geodesy import EARTH_RADIUS_M, METRES_PER_DEGREE
from lachesis.tables.fixes import REQUIRED

How = Literal["blur", "omit"]
DEFAULT_RADIUS_M = 500

# A name, a category or an activity with one of these words marks its place as sensitive.
SENSITIVE_WORDS = r"(?i)(\b|_)(home|den|nest|lair|roost|burrow|sensitive)s?(\b|_)"
# What a blurred row keeps of a fix's columns. Speeds and headings would retrace the path, and a
# user's own columns may hold the position again.
_KEPT_OF_FIXES = {*REQUIRED, "device", "flag", "mode", "stop"}
_TELLING = ("name", "reason", "category")


def sensitive_places(
    destinations: pl.DataFrame,
    visitors: pl.DataFrame,
    pois: pl.DataFrame | None = None,
    activities: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The `lon` and `lat` of homes, of where each subject spent most time, and of telling words."""
    longest = pl.col("total_s") == pl.col("total_s").max().over("subject")
    own = visitors.filter(longest | (pl.col("role") == "home"))["destination"]
    named = pl.col("name").str.contains(SENSITIVE_WORDS)
    places = destinations.filter(pl.col("destination").is_in(own.implode()) | named)["lon", "lat"]
    if activities is not None:
        labelled = activities.filter(pl.col("activity").str.contains(SENSITIVE_WORDS))
        places = pl.concat([places, labelled["lon", "lat"]])
    if pois is None:
        return places
    shapes = pois.filter(named | pl.col("category").str.contains(SENSITIVE_WORDS))["geometry"]
    spots = (_spots_on(shape) for shape in shapely.from_wkb(shapes.to_numpy()))
    return pl.concat([places, *(pl.DataFrame(each, places.schema, orient="row") for each in spots)])


def _spots_on(shape: shapely.Geometry) -> np.ndarray:
    """Positions all over a shape, about 50 m apart unless it is very large."""
    west, south, east, north = shape.bounds
    step = max(5e-4, (east - west) / 500, (north - south) / 500)
    lon, lat = np.meshgrid(np.arange(west, east, step), np.arange(south, north, step))
    inside = np.stack([lon, lat], axis=-1)[shapely.contains_xy(shape, lon, lat)]
    return np.vstack([shapely.get_coordinates(shapely.segmentize(shape, step)), inside])


class Zones:
    """Circles that hide places. Each place lies over a quarter of the radius inside its own."""

    def __init__(self, places: pl.DataFrame, radius_m: float = DEFAULT_RADIUS_M) -> None:
        step = DEFAULT_RADIUS_M * _power_of_two(radius_m / DEFAULT_RADIUS_M) / METRES_PER_DEGREE
        lat = np.clip((places["lat"].to_numpy() // step + 0.5) * step, -90, 90)
        width = step * _power_of_two(np.minimum(1 / np.cos(np.radians(lat)), 360 / step))
        lon = ((places["lon"].to_numpy() // width + 0.5) * width + 180) % 360 - 180
        self.centres = np.unique(np.column_stack([lon, lat]), axis=0)
        self.radius_m, self.tree = radius_m, KDTree(_in_space(self.centres))

    def hide(self, table: pl.DataFrame, how: How) -> pl.DataFrame:
        """Move positions in a zone to its centre, or leave them out. Lines lose those vertices."""
        if "nearest_lon" in table.columns:
            raise InputError("This table's distances from POIs would give the places away.")
        is_fixes = REQUIRED.keys() <= set(table.columns)
        if "geometry" in table.columns and table.schema["geometry"] == pl.Binary:
            table = self._hide_lines(table, how)
        touched = np.zeros(table.height, bool)
        # A user's own columns may be text.
        for lon, lat in _position_columns(table.select(cs.float()).columns):
            inside, moved = self._blurred(table.select(lon, lat).to_numpy())
            touched |= inside
            table = table.update(pl.DataFrame(moved, [lon, lat], orient="row").fill_nan(None))
        if how == "omit":
            return table.filter(~touched)
        telling = (
            name
            for name in table.columns
            if name in _TELLING or (is_fixes and name not in _KEPT_OF_FIXES)
        )
        clear = pl.lit(pl.Series(~touched))
        return table.with_columns(pl.when(clear).then(pl.col(name)).alias(name) for name in telling)

    def _blurred(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which positions lie in a zone, and all of them with those moved to its centre."""
        placed = np.isfinite(positions).all(axis=1)
        _, zone = self.tree.query(_in_space(positions[placed]), distance_upper_bound=self.radius_m)
        inside, moved = placed.copy(), positions.copy()
        inside[placed] = zone < len(self.centres)
        moved[inside] = self.centres[zone[zone < len(self.centres)]]
        # A line's longitudes may run on past ±180°.
        moved[inside, 0] += 360 * np.round((positions[inside, 0] - moved[inside, 0]) / 360)
        return inside, moved

    def _hide_lines(self, table: pl.DataFrame, how: How) -> pl.DataFrame:
        lines = shapely.from_wkb(table["geometry"].to_numpy())
        positions, rows = shapely.get_coordinates(lines, return_index=True)
        inside, moved = self._blurred(positions)
        kept = ~inside if how == "omit" else np.ones(len(rows), bool)
        kept &= np.bincount(rows[kept], minlength=len(lines))[rows] > 1
        hidden = np.full(len(lines), None)
        if kept.any():
            shapely.linestrings(moved[kept], indices=rows[kept], out=hidden)
        geometry = pl.Series("geometry", shapely.to_wkb(hidden).tolist(), pl.Binary)
        vanished = shapely.is_missing(hidden) & ~shapely.is_missing(lines)
        return table.with_columns(geometry).filter(~vanished)


def _position_columns(names: Collection[str]) -> list[tuple[str, str]]:
    """Pairs such as `lon` and `lat`, or `expected_lon` and `expected_lat`."""
    pairs = ((name, re.sub(r"(^|_)lon($|_)", r"\1lat\2", name)) for name in names)
    return [(lon, lat) for lon, lat in pairs if lat != lon and lat in names]


def _power_of_two(at_most: Any) -> Any:
    return 2.0 ** np.floor(np.log2(at_most))


def _in_space(positions: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(positions).T
    across = np.cos(lat)
    return EARTH_RADIUS_M * np.column_stack(
        [across * np.cos(lon), across * np.sin(lon), np.sin(lat)]
    )
