"""Quantities as people write them. A name's suffix gives its unit, as in `roaming_m`."""

SYMBOLS = {"m": "m", "s": "s", "mps": "m/s", "mps2": "m/s²", "kmh": "km/h", "deg": "°"}
# Each one's symbol, its size, and the least value for which it is used.
_LARGER_UNITS: dict[str | None, list[tuple[str, int, int]]] = {
    "s": [("days", 86_400, 172_800), ("h", 3_600, 3_600), ("min", 60, 60)],
    "m": [("km", 1_000, 1_000)],
}


def unit_of(name: str) -> str | None:
    stem, _, suffix = name.rpartition("_")
    return SYMBOLS.get(suffix) if stem else None


def spell(name: str, value: object, digits: int = 4) -> str:
    """Write a value in the largest unit that suits it: 1200 s is "20 min"."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return f"{len(value):,} chosen"
    if not isinstance(value, int | float):
        return str(value)
    unit = unit_of(name)
    fitting = (each for each in _LARGER_UNITS.get(unit, []) if value >= each[2])
    symbol, size, _ = next(fitting, (unit, 1, 0))
    number = value / size
    text = f"{number:,.0f}" if abs(number) >= 10 ** (digits - 1) else f"{number:.{digits}g}"
    return f"{text}{'' if symbol in (None, '°') else ' '}{symbol or ''}"
