"""The questions about a table, each with its likeliest answer."""

import hashlib
import re
from datetime import UTC, datetime

import polars as pl

from lachesis.io.questions import Choice, InputRequest, NeedsInput, Question
from lachesis.io.rows import cells, positions, times, zones
from lachesis.io.rows.orders import ORDERS
from lachesis.io.rows.table import Table, columns_of

SHOWN_ROWS = 8


def layout_of(table: Table, chunk: pl.DataFrame) -> str:
    """A signature that files from the same source share."""
    if table.layout:
        return table.layout
    header = columns_of(chunk)
    if not table.has_header:
        header = [_shape(chunk[name]) for name in header]
    return hashlib.sha256("\n".join(header).encode()).hexdigest()[:16]


def needs_input(
    table: Table, chunk: pl.DataFrame, layout: str, questions: list[Question]
) -> NeedsInput:
    header = columns_of(chunk)
    shown = chunk.select(header).head(SHOWN_ROWS).rows()
    rows = [["" if cell is None else str(cell)[:200] for cell in row] for row in shown]
    return NeedsInput(
        InputRequest(file=table.name, layout=layout, questions=questions, header=header, rows=rows)
    )


def which_columns(text: str, chunk: pl.DataFrame, suggested: dict[str, str]) -> Question:
    choices = [Choice(value=name, label=name) for name in columns_of(chunk)]
    return Question(key="columns", text=text, choices=choices, suggested=suggested)


def which_zone(written: pl.Series, place: tuple[float, float] | None) -> Question:
    choices = [Choice(value="UTC", label="UTC (GMT), as most collars and loggers record")]
    if local := place and zones.zone_at(*place):
        choices.insert(0, Choice(value=local, label=f"{local}, the local time of these positions"))
    return Question(
        key="timezone",
        text=f"Times such as {_example(written)} have no time zone. Which zone are they in?",
        choices=choices,
        suggested=choices[0].value,
    )


def which_order(written: pl.Series, possible: list[str]) -> Question:
    """Suggests the order that keeps the dates past, then closest together, then recent."""
    choices, doubts = [], {}
    for order in possible:
        parsed, label = times.parse(written, order), ORDERS[order]
        read = parsed["local"].fill_null(parsed["utc"].dt.replace_time_zone(None))
        first, last = read.min(), read.max()
        if isinstance(first, datetime) and isinstance(last, datetime):
            doubts[order] = last.year > datetime.now(UTC).year, last - first, -last.year
            label += f": {first.day} {first:%B %Y} to {last.day} {last:%B %Y}"
        choices.append(Choice(value=order, label=label))
    parts = " or ".join(f"the {ORDERS[order].split()[0].lower()}" for order in possible)
    return Question(
        key="date_order",
        text=f"Dates such as {_example(written)} are ambiguous. Is {parts} first?",
        choices=choices,
        suggested=min(doubts, key=doubts.__getitem__, default=possible[0]),
    )


def which_crs(x: pl.Series, y: pl.Series, suggested: str | None) -> Question:
    name = suggested and positions.crs_name(suggested)
    choices = [Choice(value=suggested, label=f"{name} ({suggested})")] if name else []
    example = f"{_example(x)}, {_example(y)}"
    return Question(
        key="crs",
        text=f"Positions such as {example} are not degrees. {positions.other_reading(x, y)}"
        "Which coordinate system (CRS) are they in?",
        choices=choices,
        suggested=suggested if name else None,
    )


def whether_degrees(x: pl.Series, y: pl.Series) -> Question:
    return Question(
        key="crs",
        text=f"Positions such as {_example(x)}, {_example(y)} move too far for degrees, and may be "
        "metres on a local grid, which has to be moved to a map's coordinates first. If they are "
        f"degrees, give {positions.WGS84} as their coordinate system (CRS).",
        choices=[Choice(value=positions.WGS84, label=f"Degrees ({positions.WGS84})")],
    )


def _shape(column: pl.Series) -> str:
    """Enough to tell apart layouts that keep their times, or their longitudes, elsewhere."""
    if (kind := times.kind_of(column)) in ("datetime", "date", "clock"):
        return kind
    return "past 90" if re.match(r"-?(9\d|1\d\d)[.,]\d{3}", _example(column)) else ""


def _example(column: pl.Series) -> str:
    return "".join(cells.filled(column, 1))[:40]
