"""Parquet and GeoParquet."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from lachesis.errors import InputError
from lachesis.io import limits
from lachesis.io.ahead import read_ahead
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.geometry import crs_named, with_points
from lachesis.io.rows.table import LINE, Table

CHUNK_CELLS = 3_000_000


def is_parquet(file: File) -> bool:
    return file.head.startswith(b"PAR1")


@reads(is_parquet)
def read(file: File) -> Iterator[Table]:
    import pyarrow as pa

    def chunks() -> Iterator[pl.DataFrame]:
        done = 0
        size = min(500_000, CHUNK_CELLS // max(1, parquet.metadata.num_columns))
        with _explained(file):
            for batch in parquet.iter_batches(size, use_threads=False):  # Reading ahead is cheaper.
                rows = _numbered(batch, done + 1)
                done += len(rows)
                file.reached(done / parquet.metadata.num_rows)
                yield with_points(rows, geometry) if geometry in rows else rows

    with _opened(file) as (parquet, geometry, crs):
        name = "GeoParquet" if geometry else "Parquet"
        yield Table(file.name, name, file.stem, lambda: read_ahead(chunks()), crs=crs, unit="row")
    pa.default_memory_pool().release_unused()  # over 100 MB, which nothing else would use again


def read_whole(file: File) -> tuple[pl.DataFrame, str | None]:
    """The rows with their geometries as stored, and the CRS that the file states."""
    with _opened(file) as (parquet, _, crs), _explained(file):
        if parquet.metadata.num_rows * parquet.metadata.num_columns > limits.MAX_SHEET_CELLS:
            raise InputError(f"{file.name} is past the limit of {limits.MAX_SHEET_CELLS:,} cells.")
        return _numbered(parquet.read(), 1), crs


@contextmanager
def _opened(file: File) -> Iterator[tuple[Any, str, str | None]]:
    import pyarrow.parquet as pq

    with file.on_disk() as path, path.open("rb") as stream:
        with _explained(file, AttributeError, KeyError, TypeError, json.JSONDecodeError):
            parquet = pq.ParquetFile(
                stream, pre_buffer=False, buffer_size=1 << 20, arrow_extensions_enabled=False
            )
            geometry, crs = _geometry(file, parquet.metadata.metadata or {})
        yield parquet, geometry, crs


@contextmanager
def _explained(file: File, *also: type[Exception]) -> Iterator[None]:
    from pyarrow import ArrowException

    damage = (ArrowException, OSError, UnicodeError, pl.exceptions.PolarsError, *also)
    try:
        yield
    except damage as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{file.name} is cut short or damaged ({cause}).") from error


def _numbered(batch: Any, first: int) -> pl.DataFrame:
    import pyarrow as pa

    rows = pl.DataFrame(pa.table(batch.columns, names=batch.schema.names))
    return rows.with_row_index(LINE, first)


def _geometry(file: File, metadata: dict[bytes, Any]) -> tuple[str, str | None]:
    """GeoParquet's main column and its CRS, which is WGS 84 if absent and unknown if null."""
    if b"geo" not in metadata:
        return "", None
    geo = json.loads(metadata[b"geo"])
    crs = geo["columns"][geo["primary_column"]].get("crs", "OGC:CRS84")
    return geo["primary_column"], crs and crs_named(file.name, crs)
