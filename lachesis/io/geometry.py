"""Geometries and coordinate systems, as GIS formats store them."""

from typing import Any

import polars as pl

from lachesis.errors import InputError
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import X, Y, Z


def with_points(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    """Replace a column of geometries with their coordinates, which only points have."""
    column = rows[name]
    if isinstance(column.dtype, pl.BaseExtension):
        column = column.ext.storage()
    if column.dtype == pl.Struct:
        axes = dict(zip((X, Y, Z), column.struct.unnest(), strict=False))
        return rows.drop(name).with_columns(**axes)
    if column.dtype == pl.Binary and _are_flat_points(column):
        x, y = (column.bin.slice(at, 8).bin.reinterpret(dtype=pl.Float64) for at in (5, 13))
        return rows.drop(name).with_columns(**{X: x.fill_nan(None), Y: y.fill_nan(None)})
    import shapely

    stored = column.to_numpy() if column.dtype == pl.Binary else [None] * len(rows)
    shapes = shapely.from_wkb(stored, on_invalid="ignore")
    alone = shapely.get_num_geometries(shapes) == 1
    shapes[alone] = shapely.get_geometry(shapes[alone], 0)
    shapes[shapely.is_empty(shapes)] = None  # GEOS refuses to say where these are.
    getters = {X: shapely.get_x, Y: shapely.get_y}
    if shapely.has_z(shapes).any():
        getters[Z] = shapely.get_z
    return rows.drop(name).with_columns(
        pl.Series(axis, get(shapes), nan_to_null=True) for axis, get in getters.items()
    )


def _are_flat_points(wkb: pl.Series) -> bool:
    """Little-endian, as nearly all are. They need no GEOS object each, which is far slower."""
    return ((wkb.bin.size() == 21) & wkb.bin.starts_with(b"\1\1\0\0\0")).all()


def crs_named(file: str, stated: Any) -> str:
    """A CRS that a file states as a code, WKT or PROJJSON, in a form that names no other file."""
    if isinstance(stated, str) and stated.upper().endswith(("CRS84", ":4326", "/4326")):
        return WGS84
    import pyproj

    try:
        if (
            "+" in str(stated)[:1]
            or "PARAMETERFILE" in str(stated).upper()
            or "grids=" in str(stated)
        ):
            raise pyproj.exceptions.CRSError("it refers to other files")
        crs = pyproj.CRS.from_user_input(stated)
    except pyproj.exceptions.CRSError:
        raise InputError(
            f"{file} states an unknown coordinate system: {str(stated)[:80]}"
        ) from None
    if not (crs.is_projected or crs.is_geographic):
        raise InputError(f"{file} is in {crs.name}, which does not describe positions on a map.")
    code = crs.to_authority()
    return ":".join(code).replace("OGC:CRS84", WGS84) if code else crs.to_wkt()
