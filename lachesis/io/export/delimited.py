"""CSV that is safe to open in a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from lachesis.analyses.declaration import Kind
from lachesis.io.export.columns import ISO_TIME, LINE_KINDS, TEXT, lines

# Text that already has such an apostrophe gets another, so that import can always take one off.
FORMULA_STARTS = r"^'*(\s*[-+=@]|[\t\r])"
NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def write_csv(batches: Iterable[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    write_rows((_with_wkt(batch, kind) for batch in batches), path, ISO_TIME)


def write_rows(batches: Iterable[pl.DataFrame], path: Path, time_format: str) -> None:
    with path.open("wb") as file:
        for number, batch in enumerate(batches):
            if number == 0:
                header = _defuse(pl.Series(batch.columns, dtype=pl.String))
                header.to_frame().transpose().write_csv(file, include_header=False)
            safe = batch.with_columns(map(_defuse, batch.select(TEXT)))
            safe.write_csv(file, include_header=False, datetime_format=time_format)


def _with_wkt(batch: pl.DataFrame, kind: Kind) -> pl.DataFrame:
    if kind not in LINE_KINDS:
        return batch
    import shapely

    wkt = shapely.to_wkt(lines(batch), rounding_precision=-1)
    return batch.with_columns(pl.Series("geometry", wkt.tolist(), pl.String))


def _defuse(text: pl.Series) -> pl.Series:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    distinct = text if text.dtype == pl.String else text.unique().cast(pl.String)
    if not _is_formula(distinct).any():
        return text
    text = text.cast(pl.String)
    return text.zip_with(~_is_formula(text).fill_null(False), "'" + text)


def _is_formula(text: pl.Series) -> pl.Series:
    return text.str.contains(FORMULA_STARTS) & ~text.str.contains(NUMBER)
