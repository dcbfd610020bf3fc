"""Takes a table that is already in memory as fixes."""

import warnings
from typing import Any

import polars as pl

from lachesis.errors import InputError
from lachesis.fixes import OPTIONAL, REQUIRED, VOUCHED


def as_fixes(frame: Any) -> pl.DataFrame:
    """Check a polars or pandas table, and give its columns the standard types.

    With no `subject` column, all rows are one track. Rows with no time or position are dropped,
    with a warning.
    """
    if not isinstance(frame, pl.DataFrame):
        known = {*REQUIRED, *OPTIONAL, VOUCHED}
        frame = pl.from_pandas(frame[[name for name in frame if name in known]])
    if "subject" not in frame.columns:
        frame = frame.with_columns(subject=pl.lit("track"))
    schema = frame.schema
    if missing := [name for name in REQUIRED if name not in schema]:
        raise InputError(
            f"The table has no column {', '.join(missing)}. Rename its columns to subject, time, "
            "lon and lat, or give the path of its file, whose columns will be recognised."
        )
    if getattr(schema["time"], "time_zone", None) is None:
        raise InputError(
            "The time column must hold datetimes with a zone. Use .dt.replace_time_zone(...) in "
            "polars, or .dt.tz_localize(...) in pandas."
        )
    if casts := [
        (pl.col(name).cast(pl.String) if dtype == pl.Categorical else pl.col(name)).cast(dtype)
        for name, dtype in (REQUIRED | OPTIONAL).items()
        if schema.get(name, dtype) != dtype
    ]:
        frame = frame.with_columns(casts)
    return _placed(frame)


def _placed(fixes: pl.DataFrame) -> pl.DataFrame:
    failed = (pl.col("lon") == 0) & (pl.col("lat") == 0)
    on_earth = pl.col("lon").is_between(-180, 180) & pl.col("lat").is_between(-90, 90)
    usable = (on_earth & ~failed & pl.col("time").is_not_null()).fill_null(False)
    if dropped := fixes.height - fixes.select(usable.sum()).item():
        warnings.warn(f"{dropped:,} rows have no usable time or position.", stacklevel=4)
        return fixes.filter(usable)
    return fixes
