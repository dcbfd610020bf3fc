"""Names and numbers, however they are typed."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from lachesis.io.rows.spellings import BLANKS

# Exports put an apostrophe before text that a spreadsheet would run.
GUARDED = r"^'(\s*[-+=@]|[\t\r])"


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words of a column's name, without dBase's types: "LATITUDE,N,12,7"."""
    name = re.sub(r",[CDLN](,\d+)*$", "", name)
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = (
        each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each)
    )
    return tuple(re.findall(r"[^\W_]+", "".join(plain).lower()))


def spelling(name: str) -> str:
    return "".join(words(name))


_STRIPPED = pl.first().cast(pl.String).str.strip_chars()
_TIDIED = pl.when(~_STRIPPED.str.to_lowercase().is_in(BLANKS)).then(_STRIPPED)
_NAME = (
    pl.when(_STRIPPED.is_in(["Na", "Nan", "Nat"]))  # which no program writes for nothing
    .then(_STRIPPED)
    .otherwise(_TIDIED)
    .str.normalize("NFC")
    .str.replace_all("\0", "", literal=True)
    .str.replace(GUARDED, "$1")
    .str.replace(r"^(\d+)\.0$", "$1")
)


def tidy(cells: pl.Series) -> pl.Series:
    """Text without its padding, and null where it says that there is nothing."""
    return cells.to_frame().select(_TIDIED).to_series()


def filled(cells: pl.Series, count: int = 50) -> list[str]:
    """Some of the values that are not blank."""
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        return []
    present = cells.drop_nulls() if cells.has_nulls() else cells
    first = (each.strip() for each in present.head(count).cast(pl.String).to_list())
    values = [each for each in first if each.lower() not in BLANKS]
    if len(values) < count / 2 < cells.count() / 2:
        return tidy(cells).drop_nulls().head(count).to_list()
    return values


def names(cells: pl.Series) -> pl.Series:
    """Categories, tidied once for each distinct value and looked up once for each run of rows."""
    lengths, runs = cells.rle().struct.unnest()
    distinct = runs.unique().drop_nulls()
    tidied = distinct.to_frame().select(_NAME).to_series()
    if tidied.equals(distinct):
        named = runs.cast(pl.Categorical)
    else:
        named = runs.replace_strict(distinct, tidied, default=None, return_dtype=pl.Categorical)
    run_of_row = np.repeat(np.arange(len(runs), dtype=np.uint32), lengths.to_numpy())
    return named[pl.Series(run_of_row)].alias(cells.name)


def matches(cells: pl.Series, pattern: str, unless: str | None = None) -> pl.Series:
    distinct = cells.unique()
    text = tidy(distinct)
    found = text.str.contains(f"(?i){pattern}")
    if unless:
        found &= ~text.str.contains(f"(?i){unless}")
    return cells.is_in(distinct.filter(found).implode())


def yes_or_no(cells: pl.Series, yes: str, no: str) -> pl.Series:
    """Null where neither pattern matches."""
    return pl.select(pl.when(matches(cells, f"{yes}|{no}")).then(matches(cells, yes))).to_series()


def numbers(cells: pl.Series, decimal_comma: bool = False) -> pl.Series:
    """Null where there is no number. A comma is decimal unless it can be grouping thousands."""
    if cells.dtype != pl.String:
        return cells.cast(pl.Float64 if cells.dtype.is_numeric() else pl.String).cast(
            pl.Float64, strict=False
        )
    plain = cells.str.replace_many([",", "."], [".", "_"]) if decimal_comma else cells
    values = plain.cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count():
        rows = (values.is_null() & cells.is_not_null()).arg_true()
        values.scatter(rows, _dressed_numbers(cells[rows], decimal_comma))
    return values


def within(values: pl.Series, low: float, high: float) -> pl.Series:
    """Null where a number or a time lies outside a range."""
    if not values.count():
        return values
    plain: Any = values.to_physical()
    if low <= plain.min() <= plain.nan_max() <= high:
        return values
    return values.clone().scatter((~plain.is_between(low, high)).arg_true(), None)


def _dressed_numbers(cells: pl.Series, decimal_comma: bool) -> pl.Series:
    text = (
        pl.first()
        .str.normalize("NFKC")
        .str.replace_all(r"[\s'’]", "")
        .str.replace("−", "-", literal=True)
    )
    mark = r"\." if decimal_comma else ","
    grouped = text.str.contains(rf"^[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+([.,]\d*)?$")
    text = pl.when(grouped).then(text.str.replace_all(mark, "")).otherwise(text)
    number = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return cells.to_frame().select(number).to_series()
