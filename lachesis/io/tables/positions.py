"""Coordinates, however they are written, as WGS 84 degrees."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import polars as pl

from lachesis.io.tables import cells, spellings
from lachesis.io.tables.table import X, Y

WGS84 = "EPSG:4326"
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
    parts = chunk[roles["point"]].cast(pl.String).str.extract_groups(POINT).struct
    return parts.field("x").alias(X), parts.field("y").alias(Y)


def has_decimal_comma(column: pl.Series) -> bool:
    values = cells.filled(column, 20)
    grouped = r"\s*-?\d{1,3}(,\d{3}){2,}"
    return any(re.search(r",\d+\D*$", each) and not re.fullmatch(grouped, each) for each in values)


def coordinates(chunk: pl.DataFrame, roles: Mapping[str, str]) -> tuple[pl.Series, pl.Series]:
    """x and y as numbers, in the file's own coordinate system."""
    x, y = written(chunk, roles)
    comma = has_decimal_comma(y)
    sides = [chunk[roles[role]] if role in roles else None for role in ("east_west", "north_south")]
    return _axis(x, comma, sides[0]), _axis(y, comma, sides[1])


def are_degrees(x: pl.Series, y: pl.Series) -> bool:
    """Whether the file shows that its coordinates are longitudes and latitudes."""
    name = cells.spelling(x.name)
    if name in spellings.EASTING or (name == "x" and wobbles(x) and wobbles(y)):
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
        numbers = zones.cast(pl.String).str.extract(r"^\s*(\d\d?)\s*[A-Za-z]?\s*$").cast(pl.Int8)
    lon, lat = x.clone(), y.clone()
    for number in numbers.unique():
        rows = (numbers.eq_missing(number) & ((x != 0) | (y != 0))).arg_true()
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


def _axis(column: pl.Series, decimal_comma: bool, side: pl.Series | None) -> pl.Series:
    values = cells.numbers(column, decimal_comma)
    if column.dtype == pl.String and values.null_count() > column.null_count():
        rows = (values.is_null() & column.is_not_null()).arg_true()
        values.scatter(rows, _sexagesimal(column[rows]))
    if scale := re.search(r"e([67])$", cells.spelling(column.name)):
        values = values / 10 ** int(scale[1])
    if side is not None:
        values = (-values.abs()).zip_with(cells.matches(side, "^[SW]").fill_null(False), values)
    return values.alias(column.name)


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

    pyproj.network.set_network_enabled(False)
    source = pyproj.CRS(crs)
    if zone and 1 <= zone <= 60 and source.utm_zone:
        conversion = UTMConversion(str(zone), source.utm_zone[-1])
        source = pyproj.crs.ProjectedCRS(conversion, geodetic_crs=source.geodetic_crs)
    return pyproj.Transformer.from_crs(source, WGS84, always_xy=True)
