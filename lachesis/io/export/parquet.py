"""Parquet, which is GeoParquet 1.1.0 for a table that has places or lines."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from lachesis.analyses.declaration import Kind
from lachesis.io.export.columns import LINE_KINDS, TEXT, wkb


def write(batches: Iterator[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    tables = (_as_arrow(batch, kind) for batch in batches)
    first = next(tables)
    schema = first.schema
    if kind is not Kind.TABLE:
        # With no `crs`, coordinates are longitude and latitude on WGS 84.
        shape = "LineString" if kind in LINE_KINDS else "Point"
        column = {"encoding": "WKB", "geometry_types": [shape]}
        geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
        schema = schema.with_metadata({"geo": json.dumps(geo)})
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for table in filter(len, chain([first], tables)):
            writer.write_table(table)


def _as_arrow(batch: pl.DataFrame, kind: Kind) -> pa.Table:
    # A categorical's dictionary may hold names from other tables, which must not go in the file.
    batch = batch.with_columns(TEXT.cast(pl.String))
    if kind is not Kind.TABLE and kind not in LINE_KINDS:
        batch = batch.rename({"geometry": "geometry_in_file"}, strict=False)
        batch = batch.with_columns(wkb(batch, kind))
    return batch.to_arrow(compat_level=pl.CompatLevel.oldest())
