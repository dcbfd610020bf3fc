"""Tables that people enter, as opposed to those that analyses compute."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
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
    if name != "places":
        from lachesis.io.layers import given

        readers = {"pois": given.pois, "categories": given.categories, "checks": given.checks}
        return readers[name](source, answers)
    if isinstance(source, str | PathLike):
        return read_places(Path(source))
    return pl.DataFrame(source).select(PLACES.names()).cast(PLACES)


def read_places(path: Path) -> pl.DataFrame:
    """Read named polygons from a GeoJSON, GeoPackage, KML or Shapefile layer, in any CRS."""
    import pyogrio
    import pyproj
    import shapely

    try:
        about, layer = pyogrio.read_arrow(path)
    except pyogrio.errors.DataSourceError as error:
        raise InputError(f"{path.name} is not a map layer that can be read: {error}") from error
    columns = {name.lower(): name for name in layer.column_names}
    if "name" not in columns or not about["geometry_type"]:
        raise InputError(f"{path.name} needs polygons with an attribute called 'name'.")
    shapes = shapely.from_wkb(layer[about["geometry_name"] or "wkb_geometry"].to_pylist())
    if (shapely.get_dimensions(shapes) != 2).any():
        raise InputError(f"Every place in {path.name} must be a polygon.")
    to_degrees = pyproj.Transformer.from_crs(about["crs"] or 4326, 4326, always_xy=True)
    shapes = shapely.transform(shapes, to_degrees.transform, interleaved=False)
    return pl.DataFrame(
        {
            "place": [str(number) for number in range(1, len(shapes) + 1)],
            "name": [str(name) for name in layer[columns["name"]].to_pylist()],
            "geometry": shapely.to_wkb(shapes).tolist(),
        },
        schema=PLACES,
    )
