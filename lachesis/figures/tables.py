"""Tables for print: titled columns, each in one unit and rounded alike, with no positions."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl
from tabulate import tabulate as typeset

from lachesis.errors import InputError
from lachesis.figures.columns import Column, column_of, describe
from lachesis.figures.zones import on_clock, zone_for
from lachesis.tables.frames import as_polars

MOST_ROWS = 2_000
DIGITS = 3  # of a column's median
BLANK = "\N{EN DASH}"
STYLES = {"latex": "latex_booktabs", "html": "html"}
# tabulate leaves these. After the end of a row, LaTeX takes [ and * as that command's arguments,
# and its default fonts print | as a dash.
_LATEX = str.maketrans({"[": "{[}", "*": "{*}", "|": r"\textbar{}"})
# By type of column, each unit and its size. The largest that the median fills twice is used.
_UNITS: dict[str, dict[str, float]] = {
    "number": {"": 1},
    "distance": {"m": 1, "km": 1_000},
    "duration": {"s": 1, "min": 60, "h": 3_600, "days": 86_400},
    "speed": {"km/h": 1 / 3.6},
    "acceleration": {"m/s²": 1},
    "angle": {"°": 1},
    "share": {"%": 0.01},
}


class Printed(NamedTuple):
    heading: str
    align: str
    cells: list[str]


def tabulate(
    table: Any,
    format: str = "latex",
    *,
    columns: Sequence[str] | None = None,
    timezone: str | None = None,
) -> str:
    """A result as `latex`, for the package booktabs, or as `html`, which word processors open.

    With a row for each subject, it ends with their medians.
    """
    if format not in STYLES:
        raise InputError(f"There is no format {format!r}. Choose from: {', '.join(STYLES)}.")
    headings, aligns, cells = zip(*printed(as_polars(table), columns, timezone), strict=True)
    rows = list(zip(*cells, strict=True))
    text = typeset(rows, headings, STYLES[format], disable_numparse=True, colalign=aligns)
    if format == "html":
        return f'<meta charset="utf-8">\n{text}\n'
    return f"{text.translate(_LATEX)}\n"


def printed(
    table: pl.DataFrame, names: Sequence[str] | None, timezone: str | None
) -> list[Printed]:
    if not 0 < table.height <= MOST_ROWS:
        raise InputError(
            f"A table for print takes 1 to {MOST_ROWS:,} rows, and this has {table.height:,}."
        )
    columns = [column_of(table, name) for name in names] if names else describe(table.schema)
    if not (columns := [each for each in columns if each["type"] != "degrees"]):
        raise InputError("A table for print holds no positions, and this has nothing else.")
    by_subject = columns[0]["type"] == "subject" and table["subject"].is_unique().all()
    medians, zone = by_subject and table.height > 2, zone_for(table, timezone)
    return [
        _amounts(table[each["name"]], each, medians)
        if each["type"] in _UNITS
        else _words(table[each["name"]], each, medians, zone)
        for each in columns
    ]


def _amounts(values: pl.Series, column: Column, with_median: bool) -> Printed:
    numbers, units = values.cast(pl.Float64).fill_nan(None), _UNITS[column["type"]]
    finite = numbers.filter(numbers.is_finite() & (numbers != 0)).abs().to_frame()
    typical = finite.median().item() or 1
    unit = max(units, key=lambda each: units[each] if 2 * units[each] <= typical else -units[each])
    places = min(max(DIGITS - 1 - math.floor(math.log10(typical / units[unit])), 0), 6)
    is_count = values.dtype.is_integer() and units[unit] == 1

    def written(number: Any) -> str:
        if number is None:
            return BLANK
        # The median of counts may end in a half.
        return f"{number / units[unit]:,.{int(number % 1 > 0) if is_count else places}f}"

    cells = [*map(written, numbers), *[written(numbers.median())] * with_median]
    return Printed(column["title"] + (unit and f" ({unit})"), "right", cells)


def _words(values: pl.Series, column: Column, with_median: bool, zone: str) -> Printed:
    heading = column["title"]
    if column["type"] == "time":
        values, heading = on_clock(values, zone).dt.strftime("%F %R"), f"{heading} ({zone})"
    last = "Median" if column["type"] == "subject" else ""
    words = values.cast(pl.String).str.replace_all(r"\p{Cc}+", " ").fill_null(BLANK)
    return Printed(heading, "left", [*words, *[last] * with_median])
