"""GeoPackage, through GDAL."""

import warnings
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyogrio

from lachesis.analyses.declaration import Kind
from lachesis.io.export.columns import LINE_KINDS, TEXT, distinct_names, wkb

GEOMETRY, ROW_ID = "geom", "fid"


def write(batches: Iterator[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    tables = (_as_arrow(batch, kind) for batch in batches)
    first = next(tables)
    failures: list[BaseException] = []

    def record_batches() -> Iterator[pa.RecordBatch]:
        # GDAL would turn an exception, such as a cancellation, into one of its own.
        try:
            for table in chain([first], tables):
                yield from table.to_batches()
        except BaseException as failure:
            failures.append(failure)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*extension", RuntimeWarning)
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(first.schema, record_batches()),
            path,
            layer=name,
            driver="GPKG",
            geometry_name=GEOMETRY,
            geometry_type="LineString" if kind in LINE_KINDS else "Point",
            crs="EPSG:4326",
            # QGIS on a GDAL older than 3.7 warns about the default, 1.4.
            dataset_options={"VERSION": "1.3"},
        )
    if failures:
        raise failures[0]


def _as_arrow(batch: pl.DataFrame, kind: Kind) -> pa.Table:
    fields = batch.drop(["geometry"] if kind in LINE_KINDS else ["lon", "lat"])
    fields = fields.with_columns(TEXT.cast(pl.String))
    fields.columns = distinct_names(fields.columns, taken=[GEOMETRY, ROW_ID, "geometry"])
    table = wkb(batch, kind).alias(GEOMETRY).to_frame().hstack(fields.get_columns())
    return table.to_arrow(compat_level=pl.CompatLevel.oldest())
