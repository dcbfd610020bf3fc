"""Columns in the plain types that most formats are limited to."""

import polars as pl
import polars.selectors as cs

from lachesis.analyses.declaration import Kind

LINE_KINDS = frozenset({Kind.TRIPS, Kind.LINES})
TEXT = cs.string() | cs.categorical() | cs.enum()
# %.f writes a fraction only where there is one.
ISO_TIME = "%Y-%m-%dT%H:%M:%S%.fZ"


def flatten(batch: pl.DataFrame) -> pl.DataFrame:
    """Leave only text, numbers, booleans, dates, UTC times and binary.

    Durations become seconds, and lists and structs become JSON.
    """
    return batch.with_columns(
        cs.datetime().dt.convert_time_zone("UTC"),
        cs.duration().dt.total_seconds(fractional=True),
        cs.decimal().cast(pl.Float64),
        (cs.time() | cs.by_dtype(pl.Null)).cast(pl.String),
        *(_as_json(name) for name, dtype in batch.schema.items() if dtype.is_nested()),
    )


def with_wkt(batch: pl.DataFrame, kind: Kind) -> pl.DataFrame:
    """Spell out a table's lines, for formats that have only text to hold them."""
    if kind not in LINE_KINDS:
        return batch
    import shapely

    wkt = shapely.to_wkt(shapely.from_wkb(batch["geometry"].to_numpy()), rounding_precision=-1)
    return batch.with_columns(pl.Series("geometry", wkt.tolist(), pl.String))


def _as_json(name: str) -> pl.Expr:
    wrapped = pl.struct(value=pl.col(name)).struct.json_encode()
    json = wrapped.str.strip_prefix('{"value":').str.strip_suffix("}")
    return pl.when(pl.col(name).is_not_null()).then(json).alias(name)
