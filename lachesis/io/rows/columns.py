"""Recognising which column has which role, by its name and then by its values."""

import re
from collections.abc import Mapping
from itertools import pairwise

import polars as pl

from lachesis.io.rows import cells, headings, positions, spellings, time_columns, times
from lachesis.io.rows.table import Roles, X, columns_of
from lachesis.tables.fixes import Flag

ONE_CELL = ("point", *positions.PAIR_ROLES)
SPEED_ROLES = tuple(role for role in spellings.ROLES if role.startswith("speed"))
# Choosing a column for one role of a group takes the group's other roles from the rest.
RIVALS = (times.TIME_ROLES, SPEED_ROLES, ("altitude", "altitude_ft"))


def recognise(chunk: pl.DataFrame, chosen: Mapping[str, str]) -> Roles:
    """Columns by role. `chosen` roles are taken as they are, and "" leaves one empty."""
    chosen = _our_own(chunk, chosen) | dict(chosen)
    free = [name for name in columns_of(chunk) if name not in chosen.values()]
    roles = {}
    for role in spellings.SPELLINGS:
        fitting = [name for name in headings.named(free, role) if fits(role, chunk[name])]
        if fitting and role not in times.PARTS:
            roles[role] = next((name for name in fitting if chunk[name].count()), fitting[0])
    roles |= _position(free, roles)
    if any(chosen.get(role) for role in ONE_CELL):
        roles = {role: name for role, name in roles.items() if role not in positions.ROLES}
    elif not has_position(roles | chosen):
        pairs = pair_columns(chunk, [n for n in free if cells.spelling(n) in spellings.PAIRS])
        roles |= {shown: name for name in pairs if (shown := positions.pair_role(chunk[name]))}
    roles = _sides(chunk, roles | chosen) | roles
    if cells.spelling(roles.get("speed", "")) == "groundspeed" and headings.is_movebank(free):
        roles["speed_mps"] = roles.pop("speed")
    if not any(chosen.get(role) for role in times.TIME_ROLES):
        roles |= time_columns.find(chunk, free)
    for group in RIVALS[1:]:
        rivals = [role for role in group if role in roles]
        if any(chosen.get(role) for role in group):
            rivals.insert(0, "")
        roles = {role: name for role, name in roles.items() if role not in rivals[1:]}
    roles |= chosen
    if "subject" not in roles and (subject := _repeating_id(chunk, free, roles)):
        roles["subject"] = subject
    roles = {role: name for role, name in roles.items() if name}
    parts = [role for role in times.TIME_ROLES if role in roles]
    if len(parts) == 1 and times.kind_of(chunk[roles[parts[0]]]) in ("date", "clock"):
        pair = time_columns.find(
            chunk, columns_of(chunk)
        )  # One half was chosen, and the other is plain.
        roles = pair | roles if pair.get(parts[0]) == roles[parts[0]] else roles
    return roles


def has_position(roles: Roles) -> bool:
    return ("lon" in roles and "lat" in roles) or not roles.keys().isdisjoint(ONE_CELL)


def fits(role: str, column: pl.Series) -> bool:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        return False
    if role == "device" and column.name == "TAG":  # Columbus loggers tag the kind of each point.
        return not set(cells.filled(column)) <= set("TCVG")
    if role in ("subject", "device") and column.name != role and len(column) >= 20:
        repeated = column.head(20).n_unique() < 20 or column.n_unique() < len(column)
        return repeated or _are_names(column)
    if role in positions.PAIR_ROLES:
        return _holds_pairs(column)
    if role == "flag":
        return set(cells.filled(column)) <= set(Flag)
    if role == "occupied":  # A count of passengers stays as it is.
        either = f"(?i){spellings.OCCUPIED}|{spellings.VACANT}"
        return all(re.match(either, value) for value in cells.filled(column.unique()))
    if role == "point":
        return any(value.upper().startswith(("POINT", "SRID")) for value in cells.filled(column, 5))
    if role in ("heading", "altitude", "speed", "accuracy", "satellites"):
        values = cells.filled(column, 5)
        return not values or any(re.fullmatch(r"[-+−\d.,'\seE]+", value) for value in values)
    return True


def _position(free: list[str], roles: Roles) -> Roles:
    """Prefer degrees under an unfamiliar name, such as "Collar Lat", to a bare x and y."""
    if cells.spelling(roles.get("lon", "")) in ["geometryx", *spellings.LON] and "lat" in roles:
        return {}
    elsewhere = spellings.OTHER_POSITIONS
    words = {name: set(cells.words(name)) for name in free}
    found = {
        role: [name for name in free if words[name] & stems and not words[name] & elsewhere]
        for role, stems in (
            ("lon", {"lon", "long", "lng", "longitude"}),
            ("lat", {"lat", "latitude"}),
        )
    }
    if all(len(names) == 1 for names in found.values()) and found["lon"] != found["lat"]:
        return {role: names[0] for role, names in found.items()}
    return {}


def _holds_pairs(column: pl.Series) -> bool:
    values = cells.filled(column, 10)
    pairs = (re.match(positions.PAIR, value) for value in values)
    return 2 * sum(bool(pair and re.search(r"[.,°]", pair[1])) for pair in pairs) > len(values)


def pair_columns(chunk: pl.DataFrame, free: list[str]) -> list[str]:
    return [name for name in free if _holds_pairs(chunk[name])]


def _sides(chunk: pl.DataFrame, roles: Roles) -> Roles:
    """Columns of hemispheres that stand after their degrees, whatever they are called."""
    following = dict(pairwise(columns_of(chunk)))
    found = {}
    for axis, role, letters in (("lon", "east_west", "ew"), ("lat", "north_south", "ns")):
        name = following.get(roles.get(axis, ""))
        if name and name not in roles.values():
            values = {value.lower() for value in cells.filled(chunk[name])}
            if values and values <= {*letters, *positions.COMPASS}:
                found[role] = name
    return found if len(found) == 2 else {}


def _our_own(chunk: pl.DataFrame, chosen: Mapping[str, str]) -> Roles:
    """In a table of fixes, its own columns outrank any of the user's that came along."""
    if not ("subject" in chunk and "time" in chunk and time_columns.states_zone(chunk["time"])):
        return {}
    own = {"time": "time", "lon": "lon", "lat": "lat"} if X not in chunk else {"time": "time"}
    own |= {"altitude": "altitude_m", "speed_mps": "speed_mps", "heading": "heading_deg"}
    if any(chosen.get(role) not in (None, own.get(role)) for group in RIVALS for role in group):
        return {}
    return {role: name for role, name in own.items() if name in chunk}


def _repeating_id(chunk: pl.DataFrame, free: list[str], roles: Roles) -> str | None:
    spelled = {cells.spelling(name): name for name in free}
    names = (spelled[word] for word in spellings.MAYBE_SUBJECT if word in spelled)
    if repeating := next((name for name in names if repeats(chunk, name, roles)), None):
        return repeating
    return spelled["id"] if "id" in spelled and _are_names(chunk[spelled["id"]]) else None


def _are_names(column: pl.Series) -> bool:
    """Whether values that do not repeat are words, or a lone code, rather than rows' numbers."""
    values = cells.filled(column)
    if len(values) == 1:
        return not re.fullmatch(spellings.ROW_ID, values[0])
    return bool(values) and all(len(value) < 20 and not re.search(r"\d", value) for value in values)


def repeats(chunk: pl.DataFrame, name: str, roles: Roles) -> bool:
    if not cells.filled(chunk[name], 1):
        return False
    when = [roles[role] for role in times.TIME_ROLES if roles.get(role)]
    rows = chunk[list({name, *when})].head(100_000).drop_nulls(name)
    return rows[name].n_unique() <= 0.75 * (rows.n_unique() if when else len(rows))
