"""The runs that the page's buttons ask for. Each keeps what the map shows, and its settings."""

import json
from collections.abc import Mapping
from typing import Any

from apps.runs.models import Run
from apps.runs.starting import STANDARD_TARGETS
from lachesis.analyses import registry


def comparing(last: Run | None) -> str:
    targets, params = _carried_over(last)
    return json.dumps({"analysis": "detectors", "also": targets, "params": params})


def adopting(last: Run | None, analysis: str, thresholds: Mapping[str, Any]) -> str:
    """The last run again, with this detector in place of its own."""
    targets, params = _carried_over(last)
    detectors = {each.name: each.params.model_fields for each in registry.providers("stays")}
    theirs = {
        key for name, fields in detectors.items() for f in fields for key in (f, f"{name}.{f}")
    }
    params = {key: value for key, value in params.items() if key not in theirs}
    params |= {"stays": analysis} | {f"{analysis}.{key}": each for key, each in thresholds.items()}
    also = [name for name in targets if name not in detectors]
    return json.dumps({"analysis": analysis, "also": also, "params": params})


def _carried_over(last: Run | None) -> tuple[list[str], dict[str, Any]]:
    if last is None or not registry.analyses().keys() >= set(last.targets):
        return STANDARD_TARGETS, {}
    return [*last.targets, *STANDARD_TARGETS], last.params
