"""Refusing values that would read well and be wrong, most of them a spreadsheet's work."""

import re
from collections.abc import Mapping

import polars as pl

from lachesis.errors import InputError
from lachesis.io.rows import cells, headings, times
from lachesis.io.rows.table import LINE, Table, columns_of

ORIGINAL = "use the original file from the device."
ROUNDED = r"\d[.,]\d{1,5}E\+\d\d"
# As Unix time this is 1998, before anyone logged GPS that way. Counted from 2001, it is 2029.
APPLE_SECONDS = 9e8
_LON, _LAT = pl.col("lon"), pl.col("lat")
# Abbreviations that are read as America's, except for fixes in their other homes.
NAMESAKE_ZONES = {
    r"\bE[SD]T$": ("Australia's", (_LON > 110) & (_LAT < 0), "+10:00"),
    r"\bPST$": ("the Philippines'", _LON.is_between(116, 127) & _LAT.is_between(4, 21), "+08:00"),
}


def check(table: Table, chunk: pl.DataFrame, roles: Mapping[str, str]) -> None:
    chunk = chunk.head(1000)
    for role in ("time", "subject", "device"):
        values = cells.filled(chunk[roles[role]], 20) if role in roles else []
        if values and all(re.fullmatch(ROUNDED, value) for value in values):
            raise InputError(
                f"{table.name}: {roles[role]} holds numbers such as {values[0]}. If a spreadsheet "
                f"saved this file, their last digits are lost: {ORIGINAL}"
            )
    written = times.joined(chunk, roles)
    kind = times.kind_of(written)
    if kind not in ("clock", "date", "epoch"):
        return
    at = cells.tidy(written).is_not_null().arg_max() or 0
    said = f"{table.place(chunk[LINE][at])}: the time is {written[at]}"
    if kind == "clock":
        raise InputError(
            f"{said}, with no date. If a spreadsheet saved this file, the date is lost: {ORIGINAL}"
        )
    if kind == "date":
        _check_days(said, chunk, roles, written)
    elif not (cells.numbers(written) > APPLE_SECONDS).any():
        raise InputError(
            f"{said}, which may count seconds from 1970 or, as Apple's devices do, from 2001. "
            "Write the times as dates."
        )


def check_zone(table: Table, written: pl.Series, fixes: pl.DataFrame) -> None:
    example = "".join(cells.filled(written, 1))
    for pattern, (owner, there, offset) in NAMESAKE_ZONES.items():
        if re.search(pattern, example) and fixes.select(there.any()).item():
            raise InputError(
                f"{table.name}: the zone in {example} may be America's or {owner}. "
                f"Write it as an offset, such as {offset}."
            )


def _check_days(
    said: str, chunk: pl.DataFrame, roles: Mapping[str, str], written: pl.Series
) -> None:
    who = {role: chunk[name] for role, name in roles.items() if role in ("subject", "device")}
    days = pl.DataFrame({"day": written, **who}).drop_nulls("day")
    if days.n_unique() >= 0.75 * len(days):
        return
    for name in headings.named(columns_of(chunk), "time"):
        if times.kind_of(chunk[name]) != "date" and (values := cells.filled(chunk[name], 1)):
            raise InputError(f"{said}, and {name} ({values[0][:40]!r}) is not a time of day.")
    raise InputError(
        f"{said}, with no time of day, and dates repeat. If a spreadsheet saved this file, "
        f"the times are lost: {ORIGINAL}"
    )
