"""The arguments that the commands on track files share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from lachesis.errors import InputError

_OPEN = "What a file leaves open (what it states wins)"

Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH", exists=True, help="Files, archives or folders.")
]
Timezone = Annotated[
    str | None,
    typer.Option(metavar="ZONE", help="Such as Europe/Rome, UTC or +02:00.", rich_help_panel=_OPEN),
]
Crs = Annotated[
    str | None, typer.Option(metavar="CODE", help="Such as EPSG:32612.", rich_help_panel=_OPEN)
]
DateOrder = Annotated[
    str | None,
    typer.Option(metavar="dmy|mdy|ymd", help="Day, month or year first.", rich_help_panel=_OPEN),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="ROLE=NAME", help="Such as lon=X.", rich_help_panel=_OPEN),
]
Further = Annotated[
    list[str] | None,
    typer.Option(
        "--answer",
        metavar="KEY=VALUE",
        help="For sensor recordings: started, up_axis, acceleration_unit or rotation_unit.",
        rich_help_panel=_OPEN,
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="A parameter. `lachesis analyses NAME` lists them."
    ),
]


def grouped(option: str, given: Sequence[str] | None) -> dict[str, list[str]]:
    """The values of each key, from an option that is given as KEY=VALUE many times."""
    values: dict[str, list[str]] = {}
    for each in given or []:
        key, equals, value = each.partition("=")
        if not equals:
            raise InputError(f"{option} takes KEY=VALUE, not {each!r}.")
        values.setdefault(key, []).append(value)
    return values


def pairs(option: str, given: Sequence[str] | None) -> dict[str, str]:
    values = grouped(option, given)
    for key, several in values.items():
        if len(set(several)) > 1:
            raise InputError(f"{option} gives {key} both as {several[0]} and as {several[-1]}.")
    return {key: several[0] for key, several in values.items()}


def answers(
    timezone: str | None,
    crs: str | None,
    date_order: str | None,
    columns: Sequence[str] | None,
    further: Sequence[str] | None = None,
) -> dict[str, Any]:
    given = {"timezone": timezone, "crs": crs, "date_order": date_order}
    given_columns = {"columns": pairs("--column", columns)}
    answered = {key: value for key, value in (given | given_columns).items() if value}
    return pairs("--answer", further) | answered
