"""The REST schema of each analysis, from its declaration."""

from typing import Any

from lachesis.analyses import registry
from lachesis.analyses.declaration import Analysis


def params_schema(analysis: Analysis[Any]) -> dict[str, Any]:
    """JSON Schema for the parameters of an analysis and of any step that may come before it."""
    properties: dict[str, Any] = {}
    for table in analysis.takes:
        providers = registry.providers(table)
        if len(providers) > 1:
            names = [provider.name for provider in providers]
            properties[table] = {"enum": names, "description": f"The analysis that gives {table}."}
        for provider in providers:
            properties |= params_schema(provider)["properties"]
    own = analysis.params.model_json_schema()
    for name, field in own.get("properties", {}).items():
        reference = field.pop("$ref", "").rpartition("/")[2]
        properties[name] = own.get("$defs", {}).get(reference, {}) | field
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
