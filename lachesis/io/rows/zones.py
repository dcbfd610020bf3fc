"""Time zones: their names, and local times turned into UTC."""

import re
import zoneinfo
from datetime import timedelta
from functools import cache

import polars as pl

from lachesis.tables.fixes import TIME

OFFSET = re.compile(r"(?:UTC|GMT|Z)?\s*(?:([+-])\s*(\d\d?)(?::?([0-5]\d))?)?", re.IGNORECASE)

# Only abbreviations that mean one thing. CST, IST and BST do not.
HOURS = {"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "SAST": 2, "JST": 9}
HOURS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AEST": 10, "AEDT": 11}


def offset_of(zone: str) -> timedelta | None:
    """The offset that a zone such as Z, +02:00 or UTC-3 spells out."""
    match = OFFSET.fullmatch(zone.replace("−", "-")) if zone else None
    if not match or int(match[2] or 0) > 14:
        return None
    size = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
    return -size if match[1] == "-" else size


def zone_named(name: str) -> str:
    """The usual spelling of a zone."""
    if offset_of(name) is not None:
        return name.upper()
    if known := _zones().get(name.lower().replace(" ", "_")):
        return known
    city = "/" + name.lower().replace(" ", "_")
    like = min((z for key, z in _zones().items() if key.endswith(city)), default="Europe/Rome")
    raise ValueError(
        f"{name!r} is not a time zone. Give a name like {like}, or an offset like +02:00."
    )


def zone_in_header(name: str) -> str | None:
    """The zone in a column's name, as in "Date & Time [GMT]" or "time (UTC+2)"."""
    if (short := re.search(r"[(\[]([A-Z]+)[)\]]", name)) and short[1] in HOURS:
        return f"UTC{HOURS[short[1]]:+}"
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)
    match = re.search(
        r"(?i)(?:UTC|GMT)(\s*[+−-]\s*\d\d?(?::?\d\d)?|\W?\d|\W?(?:plus|minus))?", name
    )
    if not match or offset_of(match[0]) is None:
        return None
    return match[0].upper() if match[1] else "UTC"


def zone_at(lon: float, lat: float) -> str | None:
    import tzfpy

    return tzfpy.get_tz(lon, lat) or None


def to_utc(local: pl.Series, zone: str, ambiguous: str = "null") -> pl.Series:
    """Null where the clocks skipped a time, or showed it twice."""
    if (offset := offset_of(zone)) is not None:
        return (local - offset).dt.replace_time_zone("UTC")
    zoned = local.dt.replace_time_zone(zone, ambiguous=ambiguous, non_existent="null")  # type: ignore[arg-type]
    return zoned.cast(TIME)


def track_to_utc(fixes: pl.DataFrame, zone: str) -> pl.Series:
    """Like `to_utc` on `local`, but settles a repeated hour by where the clock steps back.

    That takes exactly one such step among a device's rows in the hour.
    """
    utc = to_utc(fixes["local"], zone)
    if utc.null_count() == fixes["local"].null_count():
        return utc
    local, hour = pl.col("local"), ["device", "day"]
    repeated = (
        fixes.with_row_index()
        .with_columns(
            early=to_utc(fixes["local"], zone, "earliest"),
            late=to_utc(fixes["local"], zone, "latest"),
            direction=local.to_physical().diff().sign().sum().sign().over("device"),
            day=local.dt.date(),
        )
        .filter(pl.col("early") != pl.col("late"))
        .with_columns(
            step=(local.to_physical().diff() * pl.col("direction")).over(hour),
            hourly=((pl.len() == 2) & (pl.struct("lon", "lat").n_unique() == 2)).over(hour),
        )
        .with_columns(back=(pl.col("step") < pl.col("hourly").cast(pl.Int64)).fill_null(False))
        .filter(pl.col("back").sum().over(hour) == 1, pl.col("direction") != 0)
    )
    second_pass = pl.col("back").cum_max().over(hour) == (pl.col("direction") > 0)
    settled = repeated.select(pl.when(second_pass).then("late").otherwise("early")).to_series()
    return utc.scatter(repeated["index"], settled)


def failures(local: pl.Series, zone: str | None, among: pl.Expr) -> dict[str, pl.Expr]:
    """Tests, in order, for why some rows' written times gave no moment."""
    return {
        "bad_time": among & pl.lit(local.is_null()),
        "nonexistent_time": among & pl.lit(to_utc(local, zone or "UTC", "earliest").is_null()),
        "ambiguous_time": among,
    }


@cache
def _zones() -> dict[str, str]:
    return {
        name.lower(): name for name in zoneinfo.available_timezones() - {"localtime", "Factory"}
    }
