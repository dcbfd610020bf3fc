"""What to suggest where names and values leave a table's columns open."""

import re

import polars as pl

from lachesis.io.rows import cells, headings, positions, spellings, times
from lachesis.io.rows.columns import fits, has_position, pair_columns, repeats
from lachesis.io.rows.table import Roles, columns_of
from lachesis.io.rows.time_columns import has_time


def suggest(chunk: pl.DataFrame, roles: Roles) -> Roles:
    """Complete the roles with the likeliest columns, going by values alone."""
    free = [name for name in columns_of(chunk) if name not in roles.values()]
    kinds = {name: times.kind_of(chunk[name]) for name in free}
    roles = dict(roles)
    if not has_time(roles):
        first = {kind: name for name, kind in reversed(kinds.items())}
        if "date" in first and "clock" in first:
            roles |= {"date": first["date"], "time": first["clock"]}
        elif whole := first.get("datetime") or first.get("epoch"):
            roles["time"] = whole
    free = [name for name in free if name not in roles.values()]
    decimals = [name for name in free if _is_precise(chunk[name])]
    if not has_position(roles) and len(decimals) >= 2:
        first_is_lon = (cells.numbers(chunk[decimals[0]]).abs() > 90).any()
        roles |= zip(("lon", "lat") if first_is_lon else ("lat", "lon"), decimals, strict=False)
    if not has_position(roles) and (pairs := pair_columns(chunk, free)):
        roles[positions.pair_role(chunk[pairs[0]]) or "lat_lon"] = pairs[0]
    leading = columns_of(chunk)[0]
    if "subject" not in roles and leading not in roles.values() and repeats(chunk, leading, roles):
        roles["subject"] = leading
    return roles


def doubt(chunk: pl.DataFrame, roles: Roles) -> tuple[str, Roles] | None:
    """What to say, and the roles to suggest, where the names allow two readings."""
    free = [name for name in columns_of(chunk) if name not in roles.values()]
    for name in filter(None, map(roles.get, ("lon", "lat", "time"))):
        twins = (other for other in free if re.fullmatch(rf"{re.escape(name)}_\d+", other))
        if twin := next((each for each in twins if not chunk[each].equals(chunk[name])), None):
            return f"The columns {name!r} and {twin!r} differ. Which should be read?", roles
    subject = roles.get("subject")
    if subject == "subject":
        return None
    if subject and chunk[subject].n_unique() == 1:
        rivals = (name for name in headings.named(free, "subject") if fits("subject", chunk[name]))
        rival = next((name for name in rivals if chunk[name].drop_nulls().n_unique() > 1), None)
    elif not subject and "device" not in roles and len(chunk) <= 1000:
        ids = headings.named(free, "subject") + [
            name for name in free if cells.spelling(name) == "id"
        ]
        rival = next((name for name in ids if _are_codes(chunk[name])), None)
    else:
        return None
    return other_subject(rival, roles) if rival else None


def other_subject(name: str, roles: Roles) -> tuple[str, Roles]:
    otherwise = (
        f"choose {roles['subject']!r}" if "subject" in roles else "leave the subject's column empty"
    )
    text = f"The column {name!r} seems to tell several subjects apart. If it does not, {otherwise}."
    return text, roles | {"subject": name}


def _is_precise(column: pl.Series) -> bool:
    """Whether values have the many digits of coordinates."""
    values = cells.filled(column)
    precise = r"[-−]?(\d{1,3}[.,]\d{3,}|\d{5,7}([.,]\d+)?)"
    count = sum(bool(re.fullmatch(precise, value)) for value in values)
    if 2 * count <= len(values) or (len(set(values)) == 1 and values[0].isdigit()):
        return False
    return not positions.wobbles(cells.numbers(column))


def _are_codes(column: pl.Series) -> bool:
    """Whether values are like F01, which may number rows or name subjects."""
    values = cells.filled(column)
    return bool(values) and not any(re.fullmatch(spellings.ROW_ID, value) for value in values)
