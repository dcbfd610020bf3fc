"""Recognising which column has which role, by its name and then by its values."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise

import polars as pl

from lachesis.io.rows import cells, positions, spellings, times
from lachesis.io.rows.table import X, columns_of
from lachesis.io.rows.zones import zone_in_header
from lachesis.io.sensors.channels import channel
from lachesis.tables.fixes import Flag

Roles = dict[str, str]

ONE_CELL = ("point", *positions.PAIR_ROLES)
SPEED_ROLES = tuple(role for role in spellings.ROLES if role.startswith("speed"))
# Choosing a column for one role of a group takes the group's other roles from the rest.
RIVALS = (times.TIME_ROLES, SPEED_ROLES, ("altitude", "altitude_ft"))

_RANKS = {
    role: {word: rank for rank, word in reversed(list(enumerate(words)))}
    for role, words in {
        **spellings.SPELLINGS,
        **spellings.DEPLOYMENT,
        "time": spellings.TIMES,
    }.items()
}
_KNOWN = {word for ranks in _RANKS.values() for word in ranks}
_KNOWN |= {*spellings.MAYBE_SUBJECT, *spellings.PAIRS}


def is_known(name: str) -> bool:
    return (
        cells.spelling(name) in _KNOWN
        or _without_zone(name) in _RANKS["time"]
        or channel(name) is not None
    )


def is_identifier(name: str) -> bool:
    """Whether a name is like that of a column that tells subjects apart."""
    ends_so = cells.words(name)[-1:] in (("id",), ("name",)) or name.endswith("ID")
    return ends_so and not re.search(spellings.NEVER_SUBJECT, cells.spelling(name))


def is_movebank(header: Iterable[str]) -> bool:
    return not spellings.MOVEBANK.isdisjoint(map(cells.spelling, header))


def named(header: Iterable[str], role: str) -> list[str]:
    """The columns whose names suit a role, best first."""
    ranks = _RANKS[role]
    spell = _without_zone if role in ("time", "start", "end") else cells.spelling
    return sorted((name for name in header if spell(name) in ranks), key=lambda n: ranks[spell(n)])


def recognise(chunk: pl.DataFrame, chosen: Mapping[str, str]) -> Roles:
    """Columns by role. `chosen` roles are taken as they are, and "" leaves one empty."""
    chosen = _our_own(chunk, chosen) | dict(chosen)
    free = [name for name in columns_of(chunk) if name not in chosen.values()]
    roles = {}
    for role in spellings.SPELLINGS:
        fitting = [name for name in named(free, role) if _fits(role, chunk[name])]
        if fitting and role not in times.PARTS:
            roles[role] = next((name for name in fitting if chunk[name].count()), fitting[0])
    roles |= _position(free, roles)
    if any(chosen.get(role) for role in ONE_CELL):
        roles = {role: name for role, name in roles.items() if role not in positions.ROLES}
    elif not has_position(roles | chosen):
        pairs = (name for name in _pairs(chunk, free) if cells.spelling(name) in spellings.PAIRS)
        roles |= {shown: name for name in pairs if (shown := positions.pair_role(chunk[name]))}
    roles = _sides(chunk, roles | chosen) | roles
    if cells.spelling(roles.get("speed", "")) == "groundspeed" and is_movebank(free):
        roles["speed_mps"] = roles.pop("speed")
    if not any(chosen.get(role) for role in times.TIME_ROLES):
        roles |= _time(chunk, free)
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
        pair = _time(chunk, columns_of(chunk))  # One half was chosen, and the other is plain.
        roles = pair | roles if pair.get(parts[0]) == roles[parts[0]] else roles
    return roles


def has_position(roles: Roles) -> bool:
    return ("lon" in roles and "lat" in roles) or not roles.keys().isdisjoint(ONE_CELL)


def has_time(roles: Roles) -> bool:
    parts = set(times.TIME_ROLES) & roles.keys()
    return parts in ({"time"}, {"date"}) or (_is_dated(roles) and bool({"time", "hour"} & parts))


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
    if not has_position(roles) and (pairs := _pairs(chunk, free)):
        roles[positions.pair_role(chunk[pairs[0]]) or "lat_lon"] = pairs[0]
    leading = columns_of(chunk)[0]
    if "subject" not in roles and leading not in roles.values() and _repeats(chunk, leading, roles):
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
        rivals = (name for name in named(free, "subject") if _fits("subject", chunk[name]))
        rival = next((name for name in rivals if chunk[name].drop_nulls().n_unique() > 1), None)
    elif not subject and "device" not in roles and len(chunk) <= 1000:
        ids = named(free, "subject") + [name for name in free if cells.spelling(name) == "id"]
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


def are_shifted(names: list[str], rows: list[list[str]]) -> bool:
    """Whether rows start with a number that the header has no name for, as R writes them."""
    return any(
        not times.kind_of_value(rows[0][at]) and times.kind_of_value(rows[0][at + 1])
        for at in map(names.index, named(names, "time")[:1])
    )


@lru_cache(maxsize=4096)
def _without_zone(name: str) -> str:
    name = re.sub(r"(?i)[(\[].*[)\]]|(utc|gmt)(\s*[+-][\d:]+)?|lmt|local", " ", name)
    return cells.spelling(name)


def _fits(role: str, column: pl.Series) -> bool:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        return False
    if role == "device" and column.name == "TAG":  # Columbus loggers tag the kind of each point.
        return not set(cells.filled(column)) <= set("TCVG")
    if role in ("subject", "device") and column.name != role and len(column) >= 20:
        repeats = column.head(20).n_unique() < 20 or column.n_unique() < len(column)
        return repeats or _are_names(column)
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
    elsewhere = {
        "argos",
        "iridium",
        "deploy",
        "start",
        "end",
        "capture",
        "release",
        "home",
        "error",
    }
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


def _pairs(chunk: pl.DataFrame, free: list[str]) -> list[str]:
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


def _time_kinds(chunk: pl.DataFrame, free: list[str]) -> dict[str, times.Kind | None]:
    """Beside each other, the names tell a date such as 210314 from a time such as 10.30.00."""
    kinds = {name: times.kind_of(chunk[name]) for name in named(free, "time")}
    for name in kinds if len(kinds) > 1 else ():
        word, first = _without_zone(name), "".join(cells.filled(chunk[name], 1))
        if word in spellings.DATES and re.fullmatch(r"\d{6}", first):
            kinds[name] = "date"
        elif word in spellings.CLOCKS and re.fullmatch(r"\d\d?\.\d\d\.\d\d", first):
            kinds[name] = "clock"
    return kinds


def _time(chunk: pl.DataFrame, free: list[str]) -> Roles:
    """The best-named way to a full date and time, preferring one that states its zone."""
    kinds = _time_kinds(chunk, free)
    parts = {role: names[0] for role in times.PARTS if (names := named(free, role))}
    half = {role: name for role, name in parts.items() if role == "am_pm"}
    if ways := _ways(kinds, ("datetime", "epoch", "serial")):
        best = max(ways, key=lambda way: _states_zone(chunk[way["time"]]))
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
    digits = [name for name in rest if _without_zone(name) in ("time", "hhmm", "hhmmss")]
    if dates and digits:
        return dates[0] | {"time": digits[0]}
    # Half a time, or none that can be read. Reading it will say what is wrong.
    halves = [name for wanted in ("date", "clock") for name in kinds if kinds[name] == wanted]
    return {"time": (halves + rest)[0]} if halves or rest else {}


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


def _states_zone(column: pl.Series) -> bool:
    return bool(zone_in_header(column.name)) or any(map(times.has_zone, cells.filled(column, 1)))


def _our_own(chunk: pl.DataFrame, chosen: Mapping[str, str]) -> Roles:
    """In a table of fixes, its own columns outrank any of the user's that came along."""
    if not ("subject" in chunk and "time" in chunk and _states_zone(chunk["time"])):
        return {}
    own = {"time": "time", "lon": "lon", "lat": "lat"} if X not in chunk else {"time": "time"}
    own |= {"altitude": "altitude_m", "speed_mps": "speed_mps", "heading": "heading_deg"}
    if any(chosen.get(role) not in (None, own.get(role)) for group in RIVALS for role in group):
        return {}
    return {role: name for role, name in own.items() if name in chunk}


def _is_precise(column: pl.Series) -> bool:
    """Whether values have the many digits of coordinates."""
    values = cells.filled(column)
    precise = r"[-−]?(\d{1,3}[.,]\d{3,}|\d{5,7}([.,]\d+)?)"
    count = sum(bool(re.fullmatch(precise, value)) for value in values)
    if 2 * count <= len(values) or (len(set(values)) == 1 and values[0].isdigit()):
        return False
    return not positions.wobbles(cells.numbers(column))


def _repeating_id(chunk: pl.DataFrame, free: list[str], roles: Roles) -> str | None:
    spelled = {cells.spelling(name): name for name in free}
    names = (spelled[word] for word in spellings.MAYBE_SUBJECT if word in spelled)
    if repeating := next((name for name in names if _repeats(chunk, name, roles)), None):
        return repeating
    return spelled["id"] if "id" in spelled and _are_names(chunk[spelled["id"]]) else None


def _are_codes(column: pl.Series) -> bool:
    """Whether values are like F01, which may number rows or name subjects."""
    values = cells.filled(column)
    return bool(values) and not any(re.fullmatch(spellings.ROW_ID, value) for value in values)


def _are_names(column: pl.Series) -> bool:
    """Whether values that do not repeat are words, or a lone code, rather than rows' numbers."""
    values = cells.filled(column)
    if len(values) == 1:
        return not re.fullmatch(spellings.ROW_ID, values[0])
    return bool(values) and all(len(value) < 20 and not re.search(r"\d", value) for value in values)


def _repeats(chunk: pl.DataFrame, name: str, roles: Roles) -> bool:
    if not cells.filled(chunk[name], 1):
        return False
    when = [roles[role] for role in times.TIME_ROLES if roles.get(role)]
    rows = chunk[list({name, *when})].head(100_000).drop_nulls(name)
    return rows[name].n_unique() <= 0.75 * (rows.n_unique() if when else len(rows))
