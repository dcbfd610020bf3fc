"""Dates and times, however they are written.

One value shows how its column is spelled, and the whole column is parsed with that format. Only the
values that do not fit are looked at again.
"""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

import polars as pl

from lachesis.io.rows import cells
from lachesis.io.rows.zones import HOURS, offset_of

Kind = Literal["datetime", "date", "clock", "epoch", "serial"]

LOCAL = pl.Datetime("us")
DATE_PARTS = ("year", "month", "day", "day_of_year")
CLOCK_PARTS = ("hour", "minute", "second", "am_pm")
PARTS = (*DATE_PARTS, *CLOCK_PARTS)
TIME_ROLES = ("date", "time", *PARTS)
EARLIEST_US = 86_400 * 10**6  # The first day of 1970 is what an unset clock shows.
LATEST_US = 7_258_118_400 * 10**6  # 2200
EXCEL_EPOCH_DAYS = 25_569
MAX_SPELLINGS = 500

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_ZONE = r"(?:\s*(?:[a-z]{1,5})?(?:\s*[+-]\d\d?(?::?\d\d)?)?(?:\s[a-z]{3,5}|\[[\w/+-]+\])?)"
WRITTEN = re.compile(
    rf"""\s*(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*),?\s+)?
    (?:(?P<compact>(?:19|20)\d\d[01]\d[0-3]\d)
      |(?P<a>\d{{4}}|\d\d?|{_MONTH})(?:[-/.:年]|\.?\s)?(?<![\d](?=\d))
       (?P<b>\d\d?|{_MONTH})(?:[-/.:月]|[.,]?\s)?(?<![\d](?=\d))(?P<c>\d{{4}}|\d\d?)日?)
    (?:(?:[T_:-]|,?\s+(?:at\s)?|(?<=\d{{8}}))
       (?P<hour>\d\d?)[:.h-]?(?P<minute>\d\d|(?<=:)\d)
       (?:[:.-]?(?P<second>\d\d|(?<=:)\d)(?P<fraction>[.,]\d+)?)?
       (?:\s*(?P<half>[ap]m))?(?P<zone>{_ZONE}))?\s*""",
    re.IGNORECASE | re.VERBOSE,
)
CLOCK = re.compile(rf"\d\d?:\d\d?(:\d\d?)?([.,]\d+)?(\s*[ap]m)?{_ZONE}", re.IGNORECASE)
NUMBER = re.compile(r"\d+([.,]\d*)?(e\+?\d+)?", re.IGNORECASE)
MIDNIGHT = r"[ T]0?0:00(:00(\.0+)?)?$"


# Spellings that are put in the usual form first: time before date, C's, JavaScript's, p. m.,
# and a colon before the fraction of a second.
REORDERED = {
    r"^(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M)?),? (\w+[-/.]\w+[-/.]\d+)$": "{2} {1}",
    r"^[A-Z][a-z]{2} ([A-Z][a-z]{2}) +(\d\d?) (\d\d:\S+(?: \S+)?) (\d{4})$": "{2} {1} {4} {3}",
    r"^((?:.* )?\d\d?:\d\d:\d\d):(\d{3,6})$": "{1}.{2}",
    r"^(.* GMT[+-]\d{4}) \(.*\)$": "{1}",
    r"^(.*\d)\s*([apAP])\.\s?[mM]\.?$": "{1} {2}m",
}


class Spelling(NamedTuple):
    format: str
    offset: timedelta | None


def kind_of(column: pl.Series) -> Kind | None:
    """What most of a column's values are, if they say anything about time."""
    values = cells.filled(column, 20)
    kinds = Counter(map(kind_of_value, values))
    kinds[None] -= 1  # A row of units may lie above the only row of data.
    if kinds["datetime"]:
        kinds["datetime"] += kinds.pop("date", 0)  # R leaves the time out at midnight.
    kind = kinds.most_common(1)[0][0] if values else None
    whole_days = all(re.search(rf"{MIDNIGHT}|^\d{{5}}(\.0)?$", value) for value in values)
    return "date" if kind and whole_days else kind


def kind_of_value(value: str) -> Kind | None:
    value = _reordered(value)
    if CLOCK.fullmatch(value):
        return "clock"
    number = float(value.replace(",", ".")) if NUMBER.fullmatch(value) else None
    compact = len(value) in (8, 12, 14) and value.isdigit()
    if (number is None or compact) and (match := WRITTEN.fullmatch(value)):
        return "datetime" if match["hour"] else "date"
    if number is not None and 29_000 < number < 73_000:  # 1979 to 2099
        return "serial"
    # 1979 to 2096, in seconds, or in thousandths, millionths or billionths of one.
    if number is not None and any(3e8 < number / 1000**power < 4e9 for power in range(4)):
        return "epoch"
    return None


def has_zone(value: str) -> bool:
    spelled = _spelling(_reordered(value), None, any_order=True)
    return kind_of_value(value) == "epoch" or bool(spelled and spelled.offset is not None)


def joined(chunk: pl.DataFrame, roles: Mapping[str, str]) -> pl.Series:
    """The date and time in one column, wherever the table keeps their parts."""
    used = {role: chunk[roles[role]] for role in TIME_ROLES if role in roles}
    if len(used) == 1:
        return _respelled(*used.values())
    text = {role: cells.tidy(column) for role, column in used.items()}
    part = {role: text[role].str.strip_suffix(".0").str.zfill(2) for role in PARTS if role in text}
    if "date" in text:
        date = text["date"].str.replace(MIDNIGHT, "")
        date = date.str.replace(r"^(\d\d)(\d\d)(\d\d)$", "$1-$2-$3")
        if _numeric_kind(date):
            date = parse(date, None)["local"].dt.strftime("%F")
    else:
        year = part["year"].str.replace(r"^(\d\d)$", "20$1")
        if {"month", "day"} <= part.keys():
            date = year + "-" + part["month"] + "-" + part["day"]
        else:
            date = (
                (year + " " + part["day_of_year"])
                .str.to_date("%Y %j", strict=False)
                .cast(pl.String)
            )
    if "time" in text:
        clock = _respelled(text["time"])
        if clock.str.contains(r"^0[.,]\d+$").any():  # a spreadsheet's share of the day
            clock = _from_days(cells.numbers(clock).clip(0, 1 - 1e-5)).dt.strftime("%T")
        elif kind_of(clock) != "clock":  # 93005 is 09:30:05, unless no value has seconds
            clock = clock.str.zfill(4 if (clock.str.len_bytes().max() or 0) == 4 else 6)
    else:
        clock = part["hour"] + ":" + part.get("minute", "00") + ":" + part.get("second", "00")
    return date + " " + (clock + " " + text["am_pm"] if "am_pm" in text else clock)


def parse(column: pl.Series, order: str | None) -> pl.DataFrame:
    """Each value as `utc` if it states its zone, or else as `local`. Both are null if it is bad."""
    utc = local = pl.Series(dtype=LOCAL).clear(len(column))
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        utc = _plausible(column.dt.cast_time_unit("us").to_physical().cast(LOCAL))
    elif column.dtype in (pl.Datetime, pl.Date):
        local = _plausible(column.cast(LOCAL))
    elif (kind := _numeric_kind(column)) == "epoch":
        utc = _plausible(_from_epoch(cells.numbers(column)))
    elif kind == "serial":
        local = _plausible(_from_days(cells.numbers(column) - EXCEL_EPOCH_DAYS))
    else:
        utc, local = _from_text(column.cast(pl.String), order, utc)
    return pl.DataFrame({"utc": utc.dt.replace_time_zone("UTC"), "local": local})


def needs_order(column: pl.Series) -> bool:
    """Whether dates are written like 01/02/2024."""
    found = [WRITTEN.fullmatch(value) for value in cells.filled(column, 20)]
    return 2 * sum(bool(match and _is_open(match)) for match in found) > len(found)


def _respelled(column: pl.Series) -> pl.Series:
    some = cells.filled(column, 3)
    for pattern, order in REORDERED.items():
        if any(re.match(pattern, value) for value in some):
            return column.cast(pl.String).str.replace(pattern, order.replace("{", "${"))
    return column


def _reordered(value: str) -> str:
    for pattern, order in REORDERED.items():
        if match := re.match(pattern, value):
            return order.format("", *match.groups())
    return value


def _numeric_kind(column: pl.Series) -> Kind | None:
    kinds = Counter(map(kind_of_value, cells.filled(column, 20)))
    usual = kinds.most_common(1)[0][0] if kinds else None
    return usual if usual in ("epoch", "serial") else None


def _from_days(days: pl.Series) -> pl.Series:
    return ((days * 86_400).round() * 1e6).cast(pl.Int64, strict=False).cast(LOCAL)


def _from_epoch(values: pl.Series) -> pl.Series:
    typical = values.median()
    assert isinstance(typical, float)
    per_second = next((1000**power for power in range(3) if typical < 4e9 * 1000**power), 10**9)
    return (values * (1e6 / per_second)).round().cast(pl.Int64, strict=False).cast(LOCAL)


def _from_text(text: pl.Series, order: str | None, nulls: pl.Series) -> tuple[pl.Series, pl.Series]:
    utc, local = nulls.clone(), nulls.clone()
    left = text.is_not_null()
    if usual := _spelling(str(text.first(ignore_nulls=True)), order):
        parsed = _apply(usual, text)
        utc, local = (utc, parsed) if usual.offset is None else (parsed, local)
        if parsed.null_count() == text.null_count():
            return utc, local
        left &= parsed.is_null()
    value = pl.col("text")
    others = (
        pl.DataFrame({"text": text})
        .with_row_index()
        .filter(left)
        .with_columns(value.str.replace(r"(:\d\d),(\d)", "$1.$2").str.replace_all(r"\s+", " "))
        .group_by(
            shape=value.str.replace_all(r"\d", "0"),
            offset=value.str.extract(r":\d\d[^+-]*([+-][\d:]+)"),
        )
        .agg("index", "text", count=pl.len())
        .top_k(MAX_SPELLINGS, by="count")
    )
    for rows, values in zip(others["index"], others["text"], strict=True):
        if spelled := _spelling(values[0], order):
            (local if spelled.offset is None else utc).scatter(rows, _apply(spelled, values))
    return utc, local


def _apply(spelled: Spelling, text: pl.Series) -> pl.Series:
    parsed = text.str.to_datetime(spelled.format, time_unit="us", strict=False, cache=False)
    if isinstance(parsed.dtype, pl.Datetime) and parsed.dtype.time_zone:  # A closing Z does this.
        parsed = parsed.to_physical().cast(LOCAL)
    return _plausible(parsed - spelled.offset if spelled.offset else parsed)


def _plausible(times: pl.Series) -> pl.Series:
    return cells.within(times, EARLIEST_US, LATEST_US)


def _is_open(match: re.Match[str]) -> bool:
    return bool(match["a"]) and len(match["a"]) < 3 and (match["a"] + match["b"]).isdigit()


@lru_cache(maxsize=1024)
def _spelling(value: str, order: str | None, any_order: bool = False) -> Spelling | None:
    """The strptime format of a value, in which its zone is plain text."""
    match = WRITTEN.fullmatch(value)
    if not match:
        return None
    codes = {"weekday": "%A", "compact": "%Y%m%d", "minute": "%M", "second": "%S", "half": "%p"}
    codes["hour"] = "%I" if match["half"] and 0 < int(match["hour"]) <= 12 else "%H"
    digits = len(match["fraction"] or ".") - 1
    codes["fraction"] = f"%.{digits}f" if digits in (3, 6, 9) else "%.f"
    if match["a"]:
        if _is_open(match):
            fields = order or (any_order and "dmy")
        elif match["a"].isalpha():
            fields = "mdy"
        else:
            fields = "ymd" if len(match["a"]) == 4 else "dmy"
        if not fields:
            return None
        for group, field in zip("abc", fields, strict=True):
            year = "%Y" if len(match[group]) == 4 else "%y"
            month = "%B" if match[group].isalpha() else "%m"
            codes[group] = {"y": year, "m": month, "d": "%d"}[field]
    for group in sorted(filter(match.group, codes), key=match.start, reverse=True):
        value = value[: match.start(group)] + codes[group] + value[match.end(group) :]
    zone = re.sub(r"\[.*|(?<=\d) [A-Z]+$", "", (match["zone"] or "").strip().upper())
    return Spelling(value, timedelta(hours=HOURS[zone]) if zone in HOURS else offset_of(zone))
