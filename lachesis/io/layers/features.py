"""The layers of features in a file, whatever its format.

GDAL never sees GeoJSON, where it would fetch a coordinate system that is given as a link.
"""

import json
import re
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import shapely

from lachesis.errors import InputError
from lachesis.io import documents, gdal, markup
from lachesis.io.files import HEAD_BYTES, File, Source, Sources
from lachesis.io.formats import parquet
from lachesis.io.formats.workbooks import is_workbook
from lachesis.io.geometry import crs_named
from lachesis.io.layers import osm, sheets
from lachesis.io.rows import headings, positions
from lachesis.io.rows.table import LINE, Table, check_width

GEOMETRY_COLUMNS = "wkt geometry geom thegeom wktgeom geometrywkt wkb shape"
# What GDAL adds to every feature of these formats, which says nothing about it.
_KML_DISPLAY = ("id", "altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon")
_GPX_LAYERS = ("waypoints", "routes", "tracks")


@dataclass(frozen=True)
class Layer:
    name: str
    format: str
    attributes: pl.DataFrame  # as text, with each feature's number in `LINE`
    shapes: np.ndarray  # None where there is none that can be read
    crs: str | None = None
    unit: str = "feature"


def layers_in(source: Sources) -> tuple[str, list[Layer]]:
    """The source's name, and its layers that hold anything."""
    layers: list[Layer] = []
    name = "The folder"
    for file, tables in sheets.files_in(source):
        name = file.name if not file.found else file.name.removesuffix(f"/{file.location.name}")
        layers += (layer for layer in _layers(file, tables) if len(layer.shapes))
    if not layers:
        raise InputError(
            f"{name} holds no features. Give a Shapefile, GeoPackage, GeoJSON, KML, GPX or "
            "OpenStreetMap file, or a table with columns for lon and lat, x and y, or WKT."
        )
    return name, layers


def from_table(name: str, rows: pl.DataFrame, format: str = "table") -> Layer:
    """Features whose positions are in a column of WKT or WKB, or in two of coordinates."""
    if not (used := _position_columns(rows.columns)):
        raise InputError(f"{name} needs columns for lon and lat, x and y, or geometry.")
    if len(used) == 1:
        column = rows[used[0]]
        if column.dtype not in (pl.Binary, pl.String):
            raise InputError(f"{name}: {column.name} is neither WKT nor WKB.")
        is_wkb = column.dtype == pl.Binary or column.str.contains("^0[01][0-9A-Fa-f]{8}").any()
        parse = shapely.from_wkb if is_wkb else shapely.from_wkt
        shapes = parse(column.to_numpy(), on_invalid="fix")
    else:
        x, y = positions.coordinates(rows, dict(zip(("lon", "lat"), used, strict=True)))
        shapes = shapely.points(x.to_numpy(), y.to_numpy())
        shapes[(x.is_null() | y.is_null() | ((x == 0) & (y == 0))).to_numpy()] = None
    attributes = sheets.as_text(rows.drop(used))
    return Layer(name, format, attributes, shapes, unit="line" if format == "CSV" else "row")


def given_layers(source: Any, name: str) -> tuple[str, list[Layer], str]:
    """Like `layers_in`, for a table too. Also gives what follows any `?` in a path."""
    if isinstance(source, Source):
        return *layers_in(source), ""
    if isinstance(source, str | PathLike):
        path, query = fspath(source), ""
        if not Path(path).exists():
            path, _, query = path.partition("?")
        return *layers_in(path), query
    if hasattr(source, "to_wkb"):  # GeoPandas
        source = (source.to_crs(4326) if source.crs else source).to_wkb()
    return name, [from_table(name, pl.DataFrame(source).with_row_index(LINE, 1))], ""


def _position_columns(names: list[str]) -> list[str]:
    pair = [*headings.named(names, "lon")[:1], *headings.named(names, "lat")[:1]]
    return sheets.spelled(names, GEOMETRY_COLUMNS)[:1] or (pair if len(pair) == 2 else [])


def _layers(file: File, tables: Iterator[Table]) -> Iterator[Layer]:
    if file.suffix in gdal.SIDECARS and file.found:
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "layer")
        if format := gdal.format_of(file):
            yield from _through_gdal(file, gdal.copied(file, copy), format)
        elif file.head[:15].endswith(b"\n\tOSMHeader"):
            yield from _openstreetmap(file, file.copy_to(copy.with_suffix(".pbf")))
        elif markup.rooted_at("osm")(file):
            yield from _openstreetmap(file, _xml(file, copy, "osm"))
        elif markup.rooted_at("kml")(file):
            yield from _through_gdal(file, _xml(file, copy, "kml"), "KML", hidden=_KML_DISPLAY)
        elif markup.rooted_at("gpx")(file):
            yield from _through_gdal(file, _xml(file, copy, "gpx"), "GPX", _GPX_LAYERS)
        elif parquet.is_parquet(file):
            rows, crs = parquet.read_whole(file)
            if _position_columns(rows.columns):
                yield replace(from_table(file.stem, rows, "Parquet"), crs=crs)
        elif documents.shows(file, b""):
            yield _geojson(file)
        else:
            format = "Excel" if is_workbook(file) else "CSV"
            for name, rows in sheets.sheets(file, tables, _position_columns):
                yield from_table(name, rows, format)


def _xml(file: File, copy: Path, root: str) -> Path:
    """A copy with nothing before its root, so no entities, and nothing else where GDAL looks to
    choose a driver."""
    content = sheets.whole_text(file)
    if not (tag := re.search(rf"<(\w+:)?{root}(?=[\s>])".encode(), content)):
        raise InputError(f"{file.name} is cut short or damaged.")
    path = copy.with_suffix(f".{root}")
    path.write_bytes(b'<?xml version="1.0"?>' + tag[0].ljust(HEAD_BYTES) + content[tag.end() :])
    return path


def _openstreetmap(file: File, path: Path) -> Iterator[Layer]:
    for layer in _through_gdal(file, path, "OpenStreetMap", osm.LAYERS, **osm.OPTIONS):
        tags = osm.tags(layer.attributes)
        meaningful = tags["category"].is_not_null()
        shapes = layer.shapes[meaningful.to_numpy()]
        yield Layer(layer.name, layer.format, tags.filter(meaningful), shapes, layer.crs)


def _through_gdal(
    file: File,
    path: Path,
    format: str,
    names: Sequence[str] = (),
    hidden: Sequence[str] = (),
    **options: str,
) -> Iterator[Layer]:
    import pyarrow as pa
    import pyogrio

    with gdal.explained(file, path):
        # GDAL warns of faults in single features, which are repaired or named later on.
        with warnings.catch_warnings(action="ignore"):
            names = names or [name for name, kind in pyogrio.list_layers(path) if kind]
            read = [
                pyogrio.read_arrow(path, layer=name, datetime_as_string=True, **options)
                for name in names
            ]
        for name, (about, table) in zip(names, read, strict=True):
            rows = pl.DataFrame(pa.table(table.columns, table.column_names))
            geometry = gdal.geometry_column(about)
            stored = table[geometry].to_numpy()
            yield Layer(
                file.stem if name == path.stem or format == "Shapefile" else name,
                format,
                sheets.as_text(rows.with_row_index(LINE, 1).drop(geometry, *hidden, strict=False)),
                shapely.from_wkb(stored, on_invalid="fix"),
                gdal.stated_crs(file, about),
            )


def _geojson(file: File) -> Layer:
    features: list[Any] = []
    crs = None
    for document in documents.items(file, ""):
        listed = documents.dig(document, "features")
        features += (
            listed
            if isinstance(listed, list)
            else document
            if isinstance(document, list)
            else [document]
        )
        if stated := documents.dig(document, "crs", "properties", "name"):
            crs = crs_named(file.name, str(stated))
    features = [each for each in features if documents.dig(each, "type")]
    properties = [each.get("properties") for each in features]
    properties = [each if isinstance(each, dict) else {} for each in properties]
    names = dict.fromkeys(name for each in properties for name in each)
    check_width(file.name, names)
    values = {name: [_json_text(each.get(name)) for each in properties] for name in names}
    attributes = pl.DataFrame(
        [pl.Series(LINE, range(1, len(features) + 1))]
        + [pl.Series(name, column, pl.String) for name, column in values.items() if name != LINE]
    )
    shapes = np.array([_json_shape(each.get("geometry", each)) for each in features], object)
    return Layer(file.stem, "GeoJSON", sheets.as_text(attributes), shapes, crs)


def _json_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)


def _json_shape(geometry: Any) -> shapely.Geometry | None:
    try:
        return shapely.geometry.shape(geometry)
    except (shapely.errors.ShapelyError, AttributeError, LookupError, TypeError, ValueError):
        return None
