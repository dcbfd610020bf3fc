"""Says in a sentence or two why a leg got its mode."""

import math
from collections.abc import Mapping
from typing import Any

from lachesis.tables.labels import UNKNOWN
from lachesis.units import spell

STATED, CORRECTED = "The file gives this mode.", "Someone set this mode."
# A runner-up is named if it is this likely.
CLOSE = 0.2
_ENDINGS = {
    "rules": "",
    "gps model": "Judged with this project's labels.",
    "sensor model": "Judged with this project's labelled sensor recordings.",
}
_NOUNS = {"idle": "a wait", "walk": "a walk", "run": "a run", "bike": "a bike ride"}


def reason(leg: Mapping[str, Any]) -> str:
    """`leg` has the columns of `features.describe` too."""
    if leg["mode"] == UNKNOWN:
        if leg["is_sparse"]:
            return f"Fixes are {spell('spacing_s', leg['spacing_s'], 2)} apart, too far to tell."
        return f"At {_kmh(leg['typical_mps'])} km/h, it is too fast for a car or a train."
    sentences = [_movement(leg), _feel(leg["shake"]), _ENDINGS[leg["source"]]]
    if leg["runner_up_chance"] >= CLOSE:
        other = leg["runner_up"]
        sentences.append(f"It could also be {_NOUNS.get(other, f'a {other}')}.")
    return " ".join(filter(None, sentences))


def _kmh(speed_mps: float) -> str:
    return f"{3.6 * speed_mps:,.0f}"


def _movement(leg: Mapping[str, Any]) -> str:
    if not leg["distance_m"] > 0:
        return "" if leg["duration_s"] == 0 else "Its position did not change."
    if leg["mode"] == "idle":
        return "It hardly moved."
    said = f"It averaged {_kmh(leg['mean_mps'])} km/h"
    if leg["mode"] in _NOUNS:
        return f"{said}."
    said += f" and cruised at {_kmh(max(leg['cruise_mps'], leg['mean_mps']))}"
    if leg["tunnels"] > 0.3:
        return f"{said}, with no fixes for {leg['tunnels']:.0%} of the way, as in a tunnel."
    if not math.isnan(halts := leg["halts_per_km"]) and halts * leg["distance_m"] > 2000:
        return f"{said}, halting about every {spell('hop_m', float(f'{1000 / halts:.2g}'))}."
    return f"{said}."


def _feel(shake: float) -> str:
    if math.isnan(shake):
        return ""
    if shake < 0.05:
        return "The phone lay still."
    manner = "trembled" if shake < 0.25 else "vibrated" if shake < 1 else "shook"
    return f"The phone {manner} by {shake:.2g} m/s²."
