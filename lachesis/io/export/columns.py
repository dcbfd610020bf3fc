"""Columns in the plain types and names that formats are limited to."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl
import polars.selectors as cs
from numpy.typing import NDArray

from lachesis.analyses.declaration import Kind

LINE_KINDS = frozenset({Kind.TRIPS, Kind.LINES})
TEXT = cs.string() | cs.categorical() | cs.enum()
# %.f writes a fraction only where there is one.
ISO_TIME = "%Y-%m-%dT%H:%M:%S%.fZ"

WKB_POINT = np.dtype([("little_endian", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8")])


def flatten(batch: pl.DataFrame) -> pl.DataFrame:
    """Leave only text, numbers, booleans, dates, UTC times and binary.

    Durations become seconds, and lists and structs become JSON.
    """
    # Polars reads such a name as a pattern for other columns.
    batch = batch.rename(lambda name: f"{name}_" if re.fullmatch(r"\*|\^.*\$", name) else name)
    nested = (_as_json(batch[name]) for name, dtype in batch.schema.items() if dtype.is_nested())
    return batch.with_columns(
        cs.datetime().dt.convert_time_zone("UTC"),
        cs.duration().dt.total_seconds(fractional=True),
        cs.decimal().cast(pl.Float64),
        (cs.time() | cs.by_dtype(pl.Null)).cast(pl.String),
        *nested,
    )


def attributes(batch: pl.DataFrame, kind: Kind) -> pl.DataFrame:
    """Every column but the geometry, with times as text."""
    geometry = ["geometry"] if kind in LINE_KINDS else ["lon", "lat"]
    return with_iso_times(batch.drop(geometry))


def with_iso_times(batch: pl.DataFrame) -> pl.DataFrame:
    # Formatting is several times quicker once the zone, always UTC, is out of the way.
    times = cs.datetime().dt.replace_time_zone(None).dt.to_string(ISO_TIME)
    return batch.with_columns(times, cs.date().cast(pl.String))


def lines(batch: pl.DataFrame) -> NDArray[np.object_]:
    import shapely

    return shapely.from_wkb(batch["geometry"].to_numpy())


def wkb(batch: pl.DataFrame, kind: Kind) -> pl.Series:
    if kind in LINE_KINDS:
        return batch["geometry"]
    import pyarrow as pa

    points = np.ones(batch.height, WKB_POINT)
    points["x"], points["y"] = batch["lon"].to_numpy(), batch["lat"].to_numpy()
    buffers = [None, pa.py_buffer(points.tobytes())]
    array = pa.Array.from_buffers(pa.binary(WKB_POINT.itemsize), batch.height, buffers)
    return batch.select(geometry=pl.when(is_placed()).then(pl.Series(array))).to_series()


def is_placed() -> pl.Expr:
    return pl.col("lon").is_finite() & pl.col("lat").is_finite()


def distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Lengthen any name that repeats another or is taken, in any letter case."""
    seen = {name.lower() for name in taken}
    distinct = []
    for name in names:
        while name.lower() in seen:
            name += "_"
        seen.add(name.lower())
        distinct.append(name)
    return distinct


def json_values(column: pl.Series) -> pl.Series:
    wrapped = column.alias("v").to_frame().to_struct(column.name).struct.json_encode()
    return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}")


def _as_json(column: pl.Series) -> pl.Expr:
    return pl.when(column.is_not_null()).then(json_values(column)).alias(column.name)
