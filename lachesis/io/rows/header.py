"""Finding the header among the first rows of a sheet or text file."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lachesis.io.rows import cells, headings, spellings, times
from lachesis.io.rows.table import check_width

SEARCHED_ROWS = 200


class Header(NamedTuple):
    names: list[str]
    start: int  # the index of the first row of data
    found: bool
    device: str | None  # if the rows above the header name one


def find_header(name: str, top: Sequence[Sequence[str]]) -> Header:
    """Titles and vendors' banners are passed over. Columns with no name are numbered from 1."""
    rows = [[cell.strip() for cell in row] for row in top[:SEARCHED_ROWS]]
    check_width(name, max(rows, key=len, default=[]))
    at = _header_row(rows)
    if at is None:
        start = next((index for index, row in enumerate(rows) if _is_data(row)), 0)
        return Header([str(n + 1) for n in range(_usual_width(rows[start:]))], start, False, None)
    names, below = rows[at], [row for row in rows[at + 1 :] if _is_data(row)]
    width = _usual_width(below)
    if width == len(names) + 1 and all(row[0].isdigit() and row[-1] for row in below):
        names = ["", *names] if _are_shifted(names, below) else names
    names = _distinct(names + [""] * (width - len(names)))
    return Header(names, at + 1, True, _device(rows[:at]))


def _header_row(rows: list[list[str]]) -> int | None:
    best, most, plain, data_rows = None, 1, None, 0
    for index, row in enumerate(rows):
        known = sum(map(headings.is_known, set(row)))
        if known > most:
            best, most = index, known
        elif _is_data(row):
            data_rows += 1
            if data_rows > 10:
                break
        elif not data_rows and sum(map(bool, row)) >= max(2, 0.6 * _usual_width(rows[-10:])):
            plain = index
    return plain if best is None else best


def _are_shifted(names: list[str], rows: list[list[str]]) -> bool:
    """Whether rows start with a number that the header has no name for, as R writes them."""
    return any(
        not times.kind_of_value(rows[0][at]) and times.kind_of_value(rows[0][at + 1])
        for at in map(names.index, headings.named(names, "time")[:1])
    )


def _is_data(row: list[str]) -> bool:
    return sum(bool(re.match(r"[-+−]?\d", cell) or times.kind_of_value(cell)) for cell in row) >= 2


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return widths.most_common(1)[0][0] if widths else 0


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = re.sub(cells.GUARDED, r"\1", name).replace("\0", "") or str(number)
        while name in taken:
            name = f"{name}_{number}"
        taken[name] = None
    return list(taken)


def _device(banner: list[list[str]]) -> str | None:
    for row in banner:
        key, *values = (part.strip() for cell in row or [""] for part in cell.split(":"))
        if cells.spelling(key) in spellings.SPELLINGS["device"] and values and values[0]:
            return values[0]
    return None
