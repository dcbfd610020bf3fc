"""The REST schema of each analysis, from its declaration."""

from typing import Any

from lachesis.analyses import registry
from lachesis.analyses.declaration import Analysis


def params_schema(analysis: Analysis[Any]) -> dict[str, Any]:
    """JSON Schema for the parameters of an analysis and of any step that may come before it."""
    properties: dict[str, Any] = {}
    seen: set[str] = set()

    def add(step: Analysis[Any]) -> None:
        if step.name in seen:
            return
        seen.add(step.name)
        for table in step.takes:
            providers = registry.providers(table)
            if len(providers) > 1:
                names = [provider.name for provider in providers]
                about = f"The analysis that gives {table}."
                properties[table] = {"enum": names, "description": about}
            for provider in providers:
                add(provider)
        own = step.params.model_json_schema()
        for name, field in own.get("properties", {}).items():
            reference = field.pop("$ref", "").rpartition("/")[2]
            properties[name] = own.get("$defs", {}).get(reference, {}) | field

    add(analysis)
    return {"type": "object", "properties": properties}


def describe_analyses(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """A drf-spectacular hook: a request for a run has one shape for each analysis."""
    schemas = result["components"]["schemas"]
    general = schemas["NewRunRequest"]
    schemas["NewRunRequest"] = {
        "oneOf": [
            general
            | {
                "title": analysis.name,
                "description": f"{analysis.question} {analysis.method}",
                "properties": general["properties"]
                | {"analysis": {"enum": [analysis.name]}, "params": params_schema(analysis)},
            }
            for analysis in registry.offered()
        ]
    }
    return result
