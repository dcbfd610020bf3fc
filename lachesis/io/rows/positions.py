"""Coordinates, however they are written, as WGS 84 degrees."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Literal

import polars as pl

from lachesis.io.rows import cells, spellings
from lachesis.io.rows.table import X, Y

Unit = Literal["degrees", "minutes", "radians", "semicircles"]

WGS84 = "EPSG:4326"
DEGREES_PER = {"radians": 180 / math.pi, "semicircles": 180 / 2**31}
PAIR_ROLES = ("lat_lon", "lon_lat")
COMPASS = ("north", "south", "east", "west")
SIDE_ROLES = ("east_west", "north_south")
ROLES = ("lon", "lat", "point", *PAIR_ROLES)
_ANGLE = r"""[NSEW]?\s?[-+−]?\d+(?:[.,]\d+)?(?:[°º][\d\s.'′"″]*?)?(?:\s?[NSEW])?"""
PAIR = rf"^[\s(\[]*({_ANGLE})\s*[,;\s]\s*({_ANGLE})[\s)\]]*$"
POINT = r"(?i)^\s*(?:SRID=\d+;)?POINT\s*Z?M?\s*\(\s*(?<x>\S+)\s+(?<y>[^\s)]+)"
_PART = r"\d+(?:\.\d+)?"
SEXAGESIMAL = (
    rf"^(?<before>[NSEW+-])?\s*(?<d>{_PART})(?:[°º:d\s]+(?<m>{_PART})(?:['′’:\s]+(?<s>{_PART}))?)?"
    r"""[°º'′’"″”\s]*(?<after>[NSEW])?$"""
)


def written(chunk: pl.DataFrame, roles: Mapping[str, str]) -> tuple[pl.Series, pl.Series]:
    """The cells that hold x and y."""
    if "lon" in roles and "lat" in roles:
        return chunk[roles["lon"]], chunk[roles["lat"]]
    for role in PAIR_ROLES:
        if role in roles:
            parts = halves(chunk[roles[role]]).struct.rename_fields(role.split("_")).struct
            return parts.field("lon"), parts.field("lat")
    parts = chunk[roles["point"]].cast(pl.String).str.extract_groups(POINT).struct
    return parts.field("x").alias(X), parts.field("y").alias(Y)


def halves(pairs: pl.Series) -> pl.Series:
    return pairs.cast(pl.String).str.extract_groups(PAIR)


def pair_role(pairs: pl.Series) -> str | None:
    """Which comes first in a cell that holds both degrees, if the values show it."""
    first, second = (
        2 * ((_axis(half, has_decimal_comma(half)).abs() > 90) | half.str.contains("[EW]")).sum()
        > half.count()
        for half in halves(pairs.head(1000)).struct.unnest()
    )
    return None if first == second else "lon_lat" if first else "lat_lon"


def has_decimal_comma(column: pl.Series) -> bool:
    values = [] if column.dtype.is_float() else cells.filled(column, 20)
    grouped = r"\s*-?\d{1,3}(,\d{3}){2,}"
    return any(re.search(r",\d+\D*$", each) and not re.fullmatch(grouped, each) for each in values)


def coordinates(chunk: pl.DataFrame, roles: Mapping[str, str]) -> tuple[pl.Series, pl.Series]:
    """x and y as numbers, in the file's own coordinate system."""
    x, y = written(chunk, roles)
    comma = has_decimal_comma(y)
    east, north = (chunk[roles[role]] if role in roles else None for role in SIDE_ROLES)
    return _as_named(_axis(x, comma, east), "W", "E"), _as_named(_axis(y, comma, north), "S", "N")


def unit_of(chunk: pl.DataFrame, roles: Mapping[str, str], x: pl.Series, y: pl.Series) -> Unit:
    """How angles are counted. Projected positions are left to `are_degrees`."""
    if {"rad", "radians"} & set(cells.words(x.name)):
        return "radians"
    x, y = x.head(1000).abs(), y.head(1000).abs()
    large = 2 * ((y > 180) | (x > 360)).sum() > (y > 0).sum()
    if large and re.search("^positionlong$|semicircle", cells.spelling(x.name)):  # as FIT has it
        return "semicircles"
    values = cells.filled(written(chunk, roles)[1], 20)
    lettered = "north_south" in roles or any(re.search(r"(?i)^[NS]|[NS]$", v) for v in values)
    padded = any(re.match(r"\D*0\d{3}[.,]", value) for value in values)
    return "minutes" if lettered and (padded or (large and _could_be_minutes(x, y))) else "degrees"


def in_degrees(values: pl.Series, unit: Unit) -> pl.Series:
    if unit != "minutes":
        return values if unit == "degrees" else values * DEGREES_PER[unit]
    whole, minutes = values.abs() // 100, values.abs() % 100
    return (whole + cells.within(minutes, 0, 60) / 60) * values.sign()


def other_reading(x: pl.Series, y: pl.Series) -> str:
    """A sentence for positions that may be in no coordinate system at all."""
    if (x.abs() <= 90).all() and (y.abs() <= 180).all() and (y.abs() > 90).any():
        return f"If {y.name} is the longitude, choose the columns the other way round. "
    if cells.spelling(x.name) in spellings.LON and _could_be_minutes(x.abs(), y.abs()):
        return "If they are degrees and minutes, as in NMEA, add their N, S, E or W. "
    return ""


def crs_name(code: str) -> str | None:
    import pyproj

    try:
        return str(pyproj.CRS(code).name)
    except pyproj.exceptions.CRSError:
        return None


def is_geographic(code: str) -> bool:
    import pyproj

    return bool(pyproj.CRS(code).is_geographic)


@contextmanager
def without_downloads() -> Iterator[None]:
    """Keep PROJ from fetching grids, and leave it as a notebook's user had it."""
    from pyproj import network

    allowed = network.is_network_enabled()
    network.set_network_enabled(False)
    try:
        yield
    finally:
        network.set_network_enabled(allowed)


def are_degrees(x: pl.Series, y: pl.Series) -> bool:
    """Whether the file shows that its coordinates are longitudes and latitudes."""
    name = cells.spelling(x.name)
    if name in spellings.EASTING or (name in spellings.BARE_X and name.endswith("xm")):
        return False
    if name == "x" and wobbles(x) and wobbles(y):
        return False
    # Degrees that are swapped or wild are refused as such. Nobody's grid is that small.
    limit = 1000 if name in spellings.LON else 90
    sizes = y.abs().filter(y != 0).head(10_000)
    wild = int((sizes > limit).sum()) + int((x.head(10_000).abs() > 4 * limit).sum())
    return 2 * wild <= len(sizes)


def wobbles(values: pl.Series) -> bool:
    """Whether values hover about zero, as accelerations and local metres do and few tracks."""
    some = values.filter(values != 0).head(1000)
    return bool((some < 0).any() and (some > 0).any())


def to_degrees(
    x: pl.Series, y: pl.Series, crs: str, zones: pl.Series | None
) -> tuple[pl.Series, pl.Series]:
    """Where rows name their own UTM zone, `crs` gives only the datum and the hemisphere."""
    if crs == WGS84:
        return _wrapped(x), y
    numbers = pl.repeat(None, len(x), dtype=pl.Int8, eager=True)
    if zones is not None:
        numbers = (
            zones.cast(pl.String).str.extract(r"^\s*([0-9]{1,2})\s*[A-Za-z]?\s*$").cast(pl.Int8)
        )
    lon, lat = x.clone(), y.clone()
    for number in numbers.unique():
        rows = (numbers.eq_missing(number) & ((x != 0) | (y != 0))).arg_true()
        with without_downloads():
            moved = _transformer(crs, number).transform(x[rows].to_numpy(), y[rows].to_numpy())
        lon.scatter(rows, pl.Series(moved[0]))
        lat.scatter(rows, pl.Series(moved[1]))
    return lon, lat


def likely_crs(zones: pl.Series | None, names: str) -> str | None:
    """The UTM zone that a column gives, or a name such as coyotes_utm12n.csv."""
    stated = cells.filled(zones, 1) if zones is not None else []
    text = f"utm{stated[0]}" if stated else names
    if code := re.search(r"(?i)epsg\D?(\d{4,5})", text):
        return f"EPSG:{code[1]}"
    match = re.search(
        r"(?i)utm\W?(?:zone)?\W?(\d\d?)(?!\d)\s?([c-x](?![a-z]))?", text.replace("_", " ")
    )
    if not match or not 1 <= int(match[1]) <= 60:
        return None
    band = (match[2] or "N").upper()
    south = band < "N" or (band == "S" and not stated)
    return f"EPSG:{(32700 if south else 32600) + int(match[1])}"


def _axis(column: pl.Series, decimal_comma: bool, side: pl.Series | None = None) -> pl.Series:
    values = cells.numbers(column, decimal_comma)
    if column.dtype == pl.String and values.null_count() > column.null_count():
        rows = (values.is_null() & column.is_not_null()).arg_true()
        values.scatter(rows, _sexagesimal(column[rows]))
    if scale := re.search(r"e([67])$", cells.spelling(column.name)):
        values = values / 10 ** int(scale[1])
    if side is not None:
        negative = cells.matches(side, spellings.NEGATIVE_SIDE).fill_null(False)
        unknown = cells.matches(side, ".", f"{spellings.NEGATIVE_SIDE}|{spellings.POSITIVE_SIDE}")
        values = (-values.abs()).zip_with(negative, values).scatter(unknown.arg_true(), None)
    return values.alias(column.name)


def _as_named(values: pl.Series, negative: str, positive: str) -> pl.Series:
    """Apply a hemisphere that the header states, as Long_W does and "Latitude N/S" does not."""
    words = re.findall(r"[^\W_]+", values.name)
    stated = {word for word in words if len(word) == 1}
    stated |= {word[0].upper() for word in words if word.lower() in COMPASS}
    return -values.abs() if negative in stated and positive not in stated else values


def _could_be_minutes(x: pl.Series, y: pl.Series) -> bool:
    """Whether sizes suit ddmm.mmmm, in which 5231.2 is 52° 31.2'."""
    fit = (x <= 18_000) & (y <= 9_000) & (x % 100 < 60) & (y % 100 < 60)
    return fit.sum() > 0.9 * fit.count()


def _sexagesimal(text: pl.Series) -> pl.Series:
    """Degrees from 52.52° N, 52°31'12"N and the like."""
    text = text.str.strip_chars().str.to_uppercase().str.replace_many([",", "−"], [".", "-"])
    d, m, s = (pl.col(part).cast(pl.Float64, strict=False) for part in "dms")
    negative = pl.col("before").is_in(["S", "W", "-"]) | pl.col("after").is_in(["S", "W"])
    size = d + m.fill_null(0) / 60 + s.fill_null(0) / 3600
    degrees = pl.when(negative).then(-size).otherwise(size)
    parts = text.str.extract_groups(SEXAGESIMAL).struct.unnest()
    return parts.select(
        pl.when(m.fill_null(0) < 60, s.fill_null(0) <= 60).then(degrees)
    ).to_series()


def _wrapped(lon: pl.Series) -> pl.Series:
    """Longitudes that run from 0 to 360, as marine tags give them. A stray value stays wrong."""
    beyond = lon.is_between(180, 360, closed="right")
    if not beyond.any() or (lon < 0).any():
        return lon
    crosses = lon.is_between(170, 180).any()
    return (lon - 360).zip_with(beyond, lon) if crosses or 2 * beyond.sum() > lon.count() else lon


@lru_cache(maxsize=64)
def _transformer(crs: str, zone: int | None) -> Any:
    import pyproj
    from pyproj.crs.coordinate_operation import UTMConversion

    source = pyproj.CRS(crs)
    if zone and 1 <= zone <= 60 and source.utm_zone:
        conversion = UTMConversion(str(zone), source.utm_zone[-1])
        source = pyproj.crs.ProjectedCRS(conversion, geodetic_crs=source.geodetic_crs)
    return pyproj.Transformer.from_crs(source, WGS84, always_xy=True)
