"""Text formats are built a column at a time, and written without a loop over rows."""

from typing import IO

import polars as pl


def write_lines(file: IO[bytes], lines: pl.Series, end: str = "\n") -> None:
    frame = lines.drop_nulls().to_frame()
    frame.write_csv(file, include_header=False, quote_style="never", line_terminator=end)


def concatenate(*parts: str | pl.Expr | pl.Series, skip_nulls: bool = False) -> pl.Expr:
    """Join literal text and columns. One null part makes the whole null, unless `skip_nulls`."""
    exprs = (part if isinstance(part, pl.Expr) else pl.lit(part) for part in parts)
    return pl.concat_str(exprs, ignore_nulls=skip_nulls)
