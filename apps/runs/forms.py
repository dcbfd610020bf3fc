"""The form of each analysis, from its declaration."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lachesis.analyses.declaration import Analysis
from lachesis.units import unit_of

MINUTE, HOUR = 60, 3_600
# What a quantity may be typed in, and how many of the parameter's own unit that is.
UNITS = {
    "m": {"m": 1, "km": 1_000},
    "s": {"s": 1, "min": MINUTE, "h": HOUR, "days": 24 * HOUR},
    "m/s": {"m/s": 1},
    "°": {"°": 1},
}
# Round values that span what people try, for sliders and for charts of a threshold's effect.
LADDERS = {
    "m": [10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1_000, 2_000, 5_000],
    "s": [n * MINUTE for n in (1, 2, 5, 10, 15, 20, 30)]
    + [n * HOUR for n in (1, 2, 4, 8, 12, 24, 48)],
    "m/s": [1, 2, 5, 10, 15, 30, 50, 100, 200, 400],
    "°": list(range(15, 181, 15)),
}
PLAIN_LADDER = [0, 1, 2, 3, 5, 10, 20, 30, 60, 100]


@dataclass(frozen=True)
class Control:
    name: str
    title: str
    help: str
    type: str  # JSON Schema's name for it
    default: Any
    choices: list[Any]
    units: dict[str, int]
    ladder: list[int]


def controls(analysis: Analysis[Any], defaults: Mapping[str, Any] | None = None) -> list[Control]:
    """One for each parameter. `defaults` overrule the declared ones."""
    schema = analysis.params.model_json_schema()
    found = []
    for name, field in schema.get("properties", {}).items():
        option = next(each for each in field.get("anyOf", [field]) if each.get("type") != "null")
        field = (
            schema.get("$defs", {}).get(option.get("$ref", "").rpartition("/")[2], {})
            | option
            | field
        )
        is_number = field.get("type") in ("number", "integer") and "enum" not in field
        unit = unit_of(name) or ""
        ladder = LADDERS.get(unit, PLAIN_LADDER) if is_number else []
        found.append(
            Control(
                name=name,
                title=analysis.params.model_fields[name].title
                or name.replace("_", " ").capitalize(),
                help=analysis.params.model_fields[name].description or "",
                type=field.get("type", "string"),
                default=(defaults or {}).get(name, field.get("default")),
                choices=field.get("enum", []),
                units=UNITS.get(unit, {}) if is_number else {},
                ladder=[value for value in ladder if _allows(field, value)],
            )
        )
    return found


def _allows(field: Mapping[str, Any], value: float) -> bool:
    low, high = field.get("minimum", value), field.get("maximum", value)
    above, below = (
        field.get("exclusiveMinimum", value - 1),
        field.get("exclusiveMaximum", value + 1),
    )
    return bool(low <= value <= high and above < value < below)
