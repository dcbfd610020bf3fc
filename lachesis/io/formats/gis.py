"""GeoPackage and Shapefile, through GDAL."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from lachesis.io import gdal
from lachesis.io.files import File
from lachesis.io.formats import BY_NAME, reads
from lachesis.io.geometry import with_points
from lachesis.io.rows.table import LINE, NotATrack, Table


@reads(
    lambda file: file.suffix in gdal.SIDECARS and file.sibling(file.location.with_suffix(".shp")),
    BY_NAME,
)
def read_with_the_shapes(file: File) -> Iterator[Table]:
    yield from ()


@reads(gdal.format_of)
def read(file: File) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _layers(file, gdal.copied(file, Path(folder, "track")))


def _layers(file: File, path: Path) -> Iterator[Table]:
    import pyogrio

    with gdal.explained(file, path):
        layers = pyogrio.list_layers(path)
        names = [name for name, kind in layers if not kind or "Point" in kind or kind == "Unknown"]
        systems = [gdal.stated_crs(file, pyogrio.read_info(path, layer=name)) for name in names]
    if not names:
        raise NotATrack(f"{file.name} has no points, and lines and areas have no times.")
    for name, crs in zip(names, systems, strict=True):
        several = len(names) > 1
        yield Table(
            f"{file.name}, layer {name}" if several else file.name,
            str(gdal.format_of(file)),
            name if several else file.stem,
            partial(_chunks, file, path, name),
            crs=crs,
            unit="feature",
            one_of_several=several,
        )


def _chunks(file: File, path: Path, layer: str) -> Iterator[pl.DataFrame]:
    import pyarrow as pa
    import pyogrio

    done = 0
    with (
        gdal.explained(file, path),
        pyogrio.open_arrow(path, layer=layer, use_pyarrow=True, datetime_as_string=True) as (
            meta,
            batches,
        ),
    ):
        geometry = gdal.geometry_column(meta)
        for batch in batches:
            rows = pl.DataFrame(pa.table(batch.columns, names=batch.schema.names))
            rows = rows.with_row_index(LINE, done + 1)
            done += len(rows)
            yield with_points(rows, geometry) if geometry in rows else rows
