"""Quantities as people write them. A name's suffix gives its unit, as in `roaming_m`."""

SYMBOLS = {"m": "m", "s": "s", "mps": "m/s", "deg": "°"}


def unit_of(name: str) -> str | None:
    stem, _, suffix = name.rpartition("_")
    return SYMBOLS.get(suffix) if stem else None


def spell(name: str, value: object) -> str:
    """Write a value in its largest unit that loses little: 1200 s is "20 min"."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return str(value)
    unit = unit_of(name)
    larger = {"s": [("days", 86_400, 2), ("h", 3_600, 1), ("min", 60, 1)], "m": [("km", 1_000, 1)]}
    for symbol, size, least in larger.get(unit or "", []):
        if value >= size * least:
            return f"{value / size:.4g} {symbol}"
    return f"{value:.4g}{'' if unit in (None, '°') else ' '}{unit or ''}"
