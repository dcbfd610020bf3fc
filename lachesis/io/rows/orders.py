"""Which of a date's three numbers is the day, the month and the year."""

from collections.abc import Iterable

import polars as pl

ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}

Date = tuple[str, str, str]


def possible(columns: Iterable[pl.Series], dense: bool = False) -> list[str]:
    """The orders that dates such as 01/02/24 leave open. Only one, if they all read alike.

    The dates of a track are `dense`: its years are few beside its days.
    """
    dates: set[Date] = set()
    left = ["dmy"]
    for column in columns:
        dates |= _dates(column)
        fitting = {order: sum(_fits(date, order) for date in dates) for order in ORDERS}
        left = [order for order in ORDERS if fitting[order] == max(fitting.values())]
        if dense and "ymd" in left and len(left) > 1:
            left = _with_fewest_years(dates, left)
        if len(left) == 1 and dates:
            return left
    alike = all(len({_read(date, order) for order in left}) == 1 for date in dates)
    return left[:1] if alike or not any(_fits(date, left[0]) for date in dates) else left


def _dates(column: pl.Series) -> set[Date]:
    start = column.cast(pl.String).str.strip_chars_start().str.head(16)
    written = start.str.extract(r"([0-9]+\D+[0-9]+\D+[0-9]+)").drop_nulls().unique()
    fields = written.str.extract_groups(r"^(\d\d?)\D+(\d\d?)\D+(\d{1,4})$")
    return set(fields.struct.unnest().drop_nulls().rows())


def _read(date: Date, order: str) -> tuple[int, ...]:
    return tuple(int(date[order.index(field)]) for field in "ymd")


def _fits(date: Date, order: str) -> bool:
    _, month, day = _read(date, order)
    return 1 <= month <= 12 and 1 <= day <= 31 and len(date[order.index("y")]) > 1


def _with_fewest_years(dates: set[Date], orders: list[str]) -> list[str]:
    first, middle, last = (len({int(date[at]) for date in dates}) for at in range(3))
    if last >= max(2 * first, middle):
        return ["ymd"]
    return [order for order in orders if order != "ymd" or first < 2 * last]
