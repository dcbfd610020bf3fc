"""The runs that the page's buttons ask for. Each keeps what the map shows, and its settings."""

import json
from collections.abc import Mapping
from typing import Any

from apps.projects.models import Project
from apps.runs.starting import carried_over
from lachesis.analyses import registry


def comparing(project: Project) -> str:
    targets, params = carried_over(project)
    return json.dumps({"analysis": "detectors", "also": targets, "params": params})


def adopting(project: Project, analysis: str, thresholds: Mapping[str, Any]) -> str:
    """The last run again, with this detector in place of its own."""
    targets, params = carried_over(project)
    detectors = {each.name: each.params.model_fields for each in registry.providers("stays")}
    theirs = {
        key for name, fields in detectors.items() for f in fields for key in (f, f"{name}.{f}")
    }
    params = {key: value for key, value in params.items() if key not in theirs}
    params |= {"stays": analysis} | {f"{analysis}.{key}": each for key, each in thresholds.items()}
    also = [name for name in targets if name not in detectors]
    return json.dumps({"analysis": analysis, "also": also, "params": params})
