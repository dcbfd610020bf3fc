"""Tables that people enter, as opposed to those that analyses compute."""

from pathlib import Path

import polars as pl

from lachesis.errors import InputError

# Each is empty unless given. `geometry` is WKB in degrees.
INPUTS = {
    "places": pl.Schema({"place": pl.String(), "name": pl.String(), "geometry": pl.Binary()}),
}


def input_schema(name: str) -> pl.Schema:
    if name not in INPUTS:
        raise InputError(f"There is no input called {name!r}. Choose from: {', '.join(INPUTS)}.")
    return INPUTS[name]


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
        schema=INPUTS["places"],
    )


READERS = {"places": read_places}
