"""Which columns hold the time, whole or in parts."""

import re
from collections.abc import Mapping

import polars as pl

from lachesis.io.rows import cells, headings, spellings, times
from lachesis.io.rows.table import Roles
from lachesis.io.rows.zones import zone_in_header


def find(chunk: pl.DataFrame, free: list[str]) -> Roles:
    """The best-named way to a full date and time, preferring one that states its zone."""
    kinds = _time_kinds(chunk, free)
    parts = {role: names[0] for role in times.PARTS if (names := headings.named(free, role))}
    half = {role: name for role, name in parts.items() if role == "am_pm"}
    if ways := _ways(kinds, ("datetime", "epoch", "serial")):
        best = max(ways, key=lambda way: states_zone(chunk[way["time"]]))
        return best | half if "date" in best else best
    dates = [{"date": name} for name, kind in kinds.items() if kind == "date"]
    if _is_dated(parts):
        dates.append({role: name for role, name in parts.items() if role in times.DATE_PARTS})
    clocks = [{"time": name} | half for name, kind in kinds.items() if kind == "clock"]
    if "hour" in parts:
        clocks.append({role: name for role, name in parts.items() if role in times.CLOCK_PARTS})
    if dates and clocks:
        return dates[0] | clocks[0]
    if unnamed := _ways({name: times.kind_of(chunk[name]) for name in free}, ("datetime",)):
        return unnamed[0] if len(unnamed) == 1 else {}
    rest = [name for name, kind in kinds.items() if kind != "date" and name not in parts.values()]
    digits = [name for name in rest if headings.without_zone(name) in ("time", "hhmm", "hhmmss")]
    if dates and digits:
        return dates[0] | {"time": digits[0]}
    # Half a time, or none that can be read. Reading it will say what is wrong.
    halves = [name for wanted in ("date", "clock") for name in kinds if kinds[name] == wanted]
    return {"time": (halves + rest)[0]} if halves or rest else {}


def has_time(roles: Roles) -> bool:
    parts = set(times.TIME_ROLES) & roles.keys()
    return parts in ({"time"}, {"date"}) or (_is_dated(roles) and bool({"time", "hour"} & parts))


def states_zone(column: pl.Series) -> bool:
    return bool(zone_in_header(column.name)) or any(map(times.has_zone, cells.filled(column, 1)))


def _time_kinds(chunk: pl.DataFrame, free: list[str]) -> dict[str, times.Kind | None]:
    """Beside each other, the names tell a date such as 210314 from a time such as 10.30.00."""
    kinds = {name: times.kind_of(chunk[name]) for name in headings.named(free, "time")}
    for name in kinds if len(kinds) > 1 else ():
        word, first = headings.without_zone(name), "".join(cells.filled(chunk[name], 1))
        if word in spellings.DATES and re.fullmatch(r"\d{6}", first):
            kinds[name] = "date"
        elif word in spellings.CLOCKS and re.fullmatch(r"\d\d?\.\d\d\.\d\d", first):
            kinds[name] = "clock"
    return kinds


def _is_dated(roles: Roles) -> bool:
    return any(
        parts <= roles.keys()
        for parts in ({"date"}, {"year", "month", "day"}, {"year", "day_of_year"})
    )


def _ways(kinds: Mapping[str, times.Kind | None], whole: tuple[str, ...]) -> list[Roles]:
    def label(name: str) -> tuple[str | None, bool]:
        return zone_in_header(name), bool({"lmt", "local"} & set(cells.words(name)))

    ways = []
    dates = [name for name, kind in kinds.items() if kind == "date"]
    for name, kind in kinds.items():
        if kind in whole:
            ways.append({"time": name})
        elif kind == "clock" and dates:
            ways.append(
                {"date": max(dates, key=lambda date: label(date) == label(name)), "time": name}
            )
    return ways
