"""Parquet and GeoParquet."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from lachesis.errors import InputError
from lachesis.io.ahead import read_ahead
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.geometry import crs_named, with_points
from lachesis.io.rows.table import LINE, Table

CHUNK_CELLS = 3_000_000


@reads(lambda file: file.head.startswith(b"PAR1"))
def read(file: File) -> Iterator[Table]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def damaged(error: Exception) -> InputError:
        return InputError(f"{file.name} is cut short or damaged ({str(error).splitlines()[0]}).")

    def chunks() -> Iterator[pl.DataFrame]:
        done = 0
        size = min(500_000, CHUNK_CELLS // max(1, parquet.metadata.num_columns))
        try:
            for batch in parquet.iter_batches(size, use_threads=False):  # Reading ahead is cheaper.
                rows = pl.DataFrame(pa.table(batch.columns, names=batch.schema.names))
                rows = rows.with_row_index(LINE, done + 1)
                done += len(rows)
                file.reached(done / parquet.metadata.num_rows)
                yield with_points(rows, geometry) if geometry in rows else rows
        except (pa.ArrowException, OSError, UnicodeError, pl.exceptions.PolarsError) as error:
            raise damaged(error) from error

    with file.on_disk() as path, path.open("rb") as stream:
        try:
            parquet = pq.ParquetFile(
                stream, pre_buffer=False, buffer_size=1 << 20, arrow_extensions_enabled=False
            )
            geometry, crs = _geometry(file, parquet.metadata.metadata or {})
        except (
            pa.ArrowException,
            OSError,
            AttributeError,
            KeyError,
            TypeError,
            UnicodeError,
            json.JSONDecodeError,
        ) as error:
            raise damaged(error) from error
        name = "GeoParquet" if geometry else "Parquet"
        yield Table(file.name, name, file.stem, lambda: read_ahead(chunks()), crs=crs, unit="row")
    pa.default_memory_pool().release_unused()  # over 100 MB, which nothing else would use again


def _geometry(file: File, metadata: dict[bytes, Any]) -> tuple[str, str | None]:
    """GeoParquet's main column and its CRS, which is WGS 84 if absent and unknown if null."""
    if b"geo" not in metadata:
        return "", None
    geo = json.loads(metadata[b"geo"])
    crs = geo["columns"][geo["primary_column"]].get("crs", "OGC:CRS84")
    return geo["primary_column"], crs and crs_named(file.name, crs)
