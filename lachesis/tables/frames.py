"""Takes a table that is already in memory as fixes."""

from collections.abc import Collection
from typing import Any

import polars as pl

from lachesis.errors import InputError
from lachesis.io.reading import BATCH_ROWS
from lachesis.io.rows.table import LINE, Table
from lachesis.io.rows.tally import USABLE
from lachesis.tables.fixes import OPTIONAL, REQUIRED, VOUCHED, Flag

STANDARD = REQUIRED | OPTIONAL


def is_frame(given: Any) -> bool:
    return isinstance(given, pl.LazyFrame) or hasattr(given, "columns")


def as_polars(frame: Any, only: Collection[str] | None = None) -> pl.DataFrame:
    """A polars or pandas table, or `only` some of its columns. A named index counts as one."""
    if not is_frame(frame):
        raise InputError(f"This takes a polars or pandas table, not a {type(frame).__name__}.")
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return frame[[name for name in frame.columns if name in only]] if only else frame
    named = [name for name in frame.index.names if name and name not in frame.columns]
    columns = (frame.reset_index(named) if named else frame).items()
    return pl.DataFrame(
        [
            _from_pandas(column).alias(str(name))
            for name, column in columns
            if not only or name in only
        ]
    )


def as_fixes(frame: Any, *, extras: bool) -> pl.DataFrame | None:
    """The table in the standard types, or None if it has to be read as a file would be."""
    fixes = as_polars(frame, None if extras else {*STANDARD, VOUCHED})
    schema = fixes.schema
    if not (REQUIRED.keys() <= schema.keys() and getattr(schema["time"], "time_zone", None)):
        return None
    if casts := [
        (pl.col(name).cast(pl.String) if dtype == pl.Categorical else pl.col(name)).cast(dtype)
        for name, dtype in STANDARD.items()
        if schema.get(name, dtype) != dtype
    ]:
        try:
            fixes = fixes.with_columns(casts)
        except pl.exceptions.InvalidOperationError:
            return None
    if "flag" in schema and not set(fixes["flag"].drop_nulls().unique()) <= set(Flag):
        return None
    return fixes if fixes.select(USABLE.fill_null(False).all()).item() else None


def as_table(frame: Any) -> Table:
    rows = as_polars(frame).with_row_index(LINE)
    return Table("The table", "Table", "track", lambda: rows.iter_slices(BATCH_ROWS), unit="row")


def _from_pandas(column: Any) -> pl.Series:
    try:
        return pl.Series(column)
    except (TypeError, ValueError):  # Arrow has no type for mixed objects, or for geometries.
        return pl.Series(column.map(str, na_action="ignore").astype("string"))
