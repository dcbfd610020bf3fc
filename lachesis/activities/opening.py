"""Seasons and hours as people write them. Both come down to OpenStreetMap's opening_hours."""

import re

from lachesis.errors import InputError

MAX_LENGTH = 255  # as for any tag in OpenStreetMap
MONTHS = """january february march april may june july august september october november
    december""".split()  # noqa: SIM905
# North of the equator, and south of it.
NAMED_SEASONS = {
    "spring": ("Mar-May", "Sep-Nov"),
    "summer": ("Jun-Aug", "Dec-Feb"),
    "autumn": ("Sep-Nov", "Mar-May"),
    "winter": ("Dec-Feb", "Jun-Aug"),
}
_DAY = re.compile(r"(?:(\d\d?) ?)?([a-z]{3,})\.?(?: ?(\d\d?))?")
_LAST_DAYS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def check_season(text: str | None) -> str | None:
    """A season in its usual spelling, or None for all year.

    It is a list, with commas, of named seasons, months and ranges: "winter, Jun, Nov 15-Apr 30".
    """
    if not (text := " ".join((text or "").split())):
        return None
    parts = [_season_part(part.strip()) for part in re.split("[,;]", text[:MAX_LENGTH].lower())]
    if len(text) > MAX_LENGTH or None in parts:
        raise InputError(
            f"{text[:60]!r} is not a season. Write months or dates, such as Nov-Apr or "
            "Jun 15-Aug 31, or spring, summer, autumn or winter."
        )
    return ", ".join(filter(None, parts))


def check_hours(text: str | None) -> str | None:
    """Opening hours, or None for always."""
    if not (text := " ".join((text or "").replace("–", "-").split())):
        return None
    from opening_hours import validate

    if len(text) > MAX_LENGTH or not validate(text):
        raise InputError(
            f"{text[:60]!r} cannot be read as hours. Write them as OpenStreetMap does, such as "
            "08:00-18:00, sunset-sunrise or Mo-Fr 09:00-17:00; Sa 10:00-14:00."
        )
    return text


def season_as_hours(season: str, southern: bool) -> str:
    parts = (check_season(season) or "24/7").split(", ")
    return "; ".join(
        NAMED_SEASONS[part][southern] if part in NAMED_SEASONS else part for part in parts
    )


def _season_part(part: str) -> str | None:
    if (name := part.replace("fall", "autumn")) in NAMED_SEASONS:
        return name
    ends = []
    for end in re.split(r" ?[-–] ?| to ", part):
        match = _DAY.fullmatch(end)
        months = [at for at, name in enumerate(MONTHS) if match and name.startswith(match[2])]
        if not (match and months):
            return None
        day = match[1] or match[3]
        if day and not 1 <= int(day) <= _LAST_DAYS[months[0]]:
            return None
        ends.append((months[0], int(day or 0)))
    if len(ends) > 2:
        return None
    if not any(day for _, day in ends):
        return "-".join(MONTHS[month][:3].title() for month, _ in ends)
    usual = (1, _LAST_DAYS[ends[-1][0]])
    return "-".join(
        f"{MONTHS[month][:3].title()} {day or otherwise:02}"
        for (month, day), otherwise in zip(ends, usual, strict=False)
    )
