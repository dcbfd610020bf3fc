"""What a row says besides when and where: measurements, marks and the user's own columns."""

from collections.abc import Iterable, Mapping

import polars as pl

from lachesis.io.rows import cells, spellings
from lachesis.io.rows.table import X, Z, columns_of
from lachesis.tables.fixes import OPTIONAL, REQUIRED, Flag

# Each role's column, its factor to SI, and its range. Devices write -1 and the like for "unknown".
MEASURES = {
    "altitude": ("altitude_m", 1, -12_000, 1e6),
    "altitude_ft": ("altitude_m", 0.3048, -12_000, 1e6),
    "speed_mps": ("speed_mps", 1, 0, 1e5),
    "speed_kmh": ("speed_mps", 1 / 3.6, 0, 1e5),
    "speed_mph": ("speed_mps", 0.44704, 0, 1e5),
    "speed_knots": ("speed_mps", 1852 / 3600, 0, 1e5),
    "heading": ("heading_deg", 1, 0, 360),
    "accuracy": ("accuracy_m", 1, 0, 1e8),
    "dop": ("dop", 1, 0, 1e4),
    "satellites": ("satellites", 1, 0, 255),
}
# Roles that are consulted, and whose columns are kept all the same.
KEPT_ROLES = ("speed", "status", "sensor", "utm_zone")


def optional(chunk: pl.DataFrame, roles: Mapping[str, str], decimal_comma: bool) -> list[pl.Series]:
    found = {}
    for role, (name, factor, low, high) in MEASURES.items():
        if role in roles:
            values = cells.numbers(chunk[roles[role]], decimal_comma)
            values = cells.within(values if factor == 1 else values * factor, low, high)
            found[name] = values.cast(OPTIONAL[name])
    if "mode" in roles:
        found["mode"] = cells.names(chunk[roles["mode"]])
    if "occupied" in roles:
        found["occupied"] = cells.yes_or_no(
            chunk[roles["occupied"]], spellings.OCCUPIED, spellings.VACANT
        )
    if (flags := _flags(chunk, roles)) is not None:
        found["flag"] = flags
    return [values.alias(name) for name, values in found.items()]


def numeric(roles: Mapping[str, str]) -> set[str]:
    """The columns whose text matters only as a number."""
    as_text = {name for role, name in roles.items() if role not in ("lon", "lat", *MEASURES)}
    return set(roles.values()) - as_text


def unused(chunk: pl.DataFrame, roles: Mapping[str, str]) -> list[str]:
    used = {name for role, name in roles.items() if role not in KEPT_ROLES} | {Z}
    if X in used:
        used |= {"lon", "lat"}
    schema = chunk.schema
    return [
        name
        for name in columns_of(chunk)
        if name not in used and not schema[name].is_nested() and schema[name] != pl.Binary
    ]


def extras(chunk: pl.DataFrame, roles: Mapping[str, str]) -> Iterable[pl.Series]:
    for name in unused(chunk, roles):
        column = chunk[name]
        if column.dtype == pl.String and column.str.starts_with("'").any():
            column = column.str.replace(cells.GUARDED, "$1")
        if name in REQUIRED or name in OPTIONAL:
            while name in chunk:
                name += "_in_file"
        yield column.alias(name)


def _flags(chunk: pl.DataFrame, roles: Mapping[str, str]) -> pl.Series | None:
    def marked(patterns: Mapping[str, str]) -> list[pl.Series]:
        spelled = {name: cells.spelling(name) for name in unused(chunk, roles)}
        return [
            cells.matches(chunk[name], patterns[word], spellings.NO_MARK)
            .fill_null(False)
            .alias(name)
            for name, word in spelled.items()
            if word in patterns
        ]

    flags: list[pl.Expr] = []
    if "flag" in roles:
        stated = cells.names(chunk[roles["flag"]]).cast(pl.String)
        flags.append(pl.when(stated.is_in([flag.value for flag in Flag])).then(stated))
    if marks := marked(spellings.MARKS):
        overruled = pl.any_horizontal(False, *marked(spellings.OVERRULES_MARKS))
        flags.append(
            pl.when(pl.any_horizontal(marks) & ~overruled).then(pl.lit(Flag.MARKED_IN_FILE.value))
        )
    return pl.select(flag=pl.coalesce(flags).cast(pl.Categorical))["flag"] if flags else None
