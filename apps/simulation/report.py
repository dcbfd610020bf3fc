"""One subject's comparison, laid out for the page."""

import json
import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from lachesis.analyses import registry
from lachesis.units import spell

# A histogram's size in its SVG's own units.
LEFT, WIDTH, BOTTOM, HEIGHT = 36, 464, 170, 160


def with_settings(row: dict[str, Any]) -> dict[str, Any]:
    """A row of scores, with its `thresholds` parsed and its `settings` in words."""
    thresholds = json.loads(row["params"] or "{}")
    fields = registry.get(row["analysis"]).params.model_fields if thresholds else {}
    shown = {name: value for name, value in thresholds.items() if (name, value) != ("span_s", 0)}
    titles = {name: str(fields[name].title) for name in shown if name != "variant"}
    words = [
        (text[0].lower() + text[1:], spell(name, shown[name])) for name, text in titles.items()
    ]
    return row | {"thresholds": thresholds, "settings": words}


@dataclass(frozen=True)
class Histogram:
    title: str
    bins: list[dict[str, Any]]
    lines: list[dict[str, Any]]


def histogram(likeness: pl.DataFrame, measure: str, title: str) -> Histogram:
    """Pairs of bars, with each bin's lower bound written at its left edge."""
    rows = likeness.filter(measure=measure).to_dicts()
    highest = max(max(row["recorded_share"], row["generated_share"]) for row in rows)
    tenths, width = max(math.ceil(10 * highest), 1), WIDTH / len(rows)

    def bar(row: dict[str, Any], kind: str, x: float) -> dict[str, Any]:
        share = row[f"{kind}_share"]
        size = HEIGHT * 10 * share / tenths
        box = {"x": x, "y": BOTTOM - size, "width": 0.4 * width, "height": size}
        return {"kind": kind, "share": share} | {key: f"{at:.1f}" for key, at in box.items()}

    bins = [
        {
            "x": round(left := LEFT + number * width),
            "low": spell(measure, row["low"]),
            "bars": [
                bar(row, "recorded", left + 0.09 * width),
                bar(row, "generated", left + 0.51 * width),
            ],
        }
        for number, row in enumerate(rows)
    ]
    lines = [
        {"y": round(BOTTOM - HEIGHT * tenth / tenths), "share": tenth / 10}
        for tenth in range(0, tenths + 1, 1 + tenths // 6)
    ]
    return Histogram(title, bins, lines)


def fitted_figures(movement: dict[str, Any]) -> list[tuple[str, str]]:
    def words(name: str) -> str:
        return spell(name, movement[name], digits=2)

    lasting_s = movement["interval_s"] / movement["leave_chance"]
    return [
        ("A step takes", words("interval_s")),
        ("At a stop", f"{words('stop_step_m')}, {words('stop_turn_deg')}"),
        ("On the move", f"{words('move_step_m')}, {words('move_turn_deg')}"),
        ("Mean stop", spell("lasting_s", lasting_s, digits=2)),
        ("Stop radius", words("radius_m")),
    ]
