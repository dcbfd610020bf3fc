"""GeoPackage and Shapefile, through GDAL.

GDAL sees only copies in an empty folder, whose first bytes rule out its other drivers.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl

from lachesis.errors import InputError
from lachesis.io.files import File
from lachesis.io.formats import BY_NAME, reads
from lachesis.io.geometry import crs_named, with_points
from lachesis.io.rows.table import LINE, NotATrack, Table

SIDECARS = (".dbf", ".shx", ".prj", ".cpg")


@reads(
    lambda file: file.suffix in SIDECARS and file.sibling(file.location.with_suffix(".shp")),
    BY_NAME,
)
def read_with_the_shapes(file: File) -> Iterator[Table]:
    yield from ()


@reads(lambda file: file.head.startswith(b"\0\0\x27\x0a"))
def read_shapefile(file: File) -> Iterator[Table]:
    parts = {suffix: file.sibling(file.location.with_suffix(suffix)) for suffix in SIDECARS}
    if not (parts[".dbf"] and parts[".shx"]):
        raise InputError(
            f"{file.name} is only part of a Shapefile. Give the zip archive or folder that also "
            "holds its .dbf, .shx and .prj files."
        )
    with tempfile.TemporaryDirectory() as folder:
        for suffix, part in parts.items():
            if part:
                part.copy_to(Path(folder, f"track{suffix}"))
        path = file.copy_to(Path(folder, "track.shp"))
        if path.stat().st_size < 2 * int.from_bytes(file.head[24:28]):
            raise InputError(f"{file.name} is cut short.")
        yield from _layers(file, path, "Shapefile")


@reads(lambda file: file.head.startswith(b"SQLite format 3\0") and file.head[68:70] == b"GP")
def read_geopackage(file: File) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _layers(file, file.copy_to(Path(folder, "track.gpkg")), "GeoPackage")


def _layers(file: File, path: Path, format: str) -> Iterator[Table]:
    import pyogrio

    with _explained(file, path):
        layers = pyogrio.list_layers(path)
        names = [name for name, kind in layers if not kind or "Point" in kind or kind == "Unknown"]
        systems = [pyogrio.read_info(path, layer=name)["crs"] for name in names]
    if not names:
        raise NotATrack(f"{file.name} has no points, and lines and areas have no times.")
    for name, crs in zip(names, systems, strict=True):
        several = len(names) > 1
        yield Table(
            f"{file.name}, layer {name}" if several else file.name,
            format,
            name if several else file.stem,
            partial(_chunks, file, path, name),
            crs=crs_named(file.name, crs) if crs and "Undefined" not in crs else None,
            unit="feature",
            one_of_several=several,
        )


def _chunks(file: File, path: Path, layer: str) -> Iterator[pl.DataFrame]:
    import pyarrow as pa
    import pyogrio

    done = 0
    with (
        _explained(file, path),
        pyogrio.open_arrow(path, layer=layer, use_pyarrow=True, datetime_as_string=True) as (
            meta,
            batches,
        ),
    ):
        geometry = meta["geometry_name"] or "wkb_geometry"
        for batch in batches:
            rows = pl.DataFrame(pa.table(batch.columns, names=batch.schema.names))
            rows = rows.with_row_index(LINE, done + 1)
            done += len(rows)
            yield with_points(rows, geometry) if geometry in rows else rows


@contextmanager
def _explained(file: File, path: Path) -> Iterator[None]:
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        yield
    except (
        DataLayerError,
        DataSourceError,
        OSError,
        UnicodeDecodeError,
        pl.exceptions.PolarsError,
    ) as error:
        cause = str(error).replace(str(path), file.location.name)[:200]
        raise InputError(f"{file.name} is cut short or damaged ({cause}).") from None
