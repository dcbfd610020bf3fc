"""What holds for every operation in the OpenAPI schema."""

from typing import Any

ERROR = {
    "type": "object",
    "properties": {
        "detail": {"type": "string"},
        "fields": {"type": "object", "additionalProperties": {"type": "string"}},
    },
    "required": ["detail", "fields"],
}
# How drf-spectacular writes "any JSON, or null". Null matches both, which `oneOf` forbids.
_ANY_OR_NULL = [{}, {"type": "null"}]


def describe_conventions(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    schemas = result["components"]["schemas"]
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            if field.get("oneOf") == _ANY_OR_NULL:
                del field["oneOf"]
    schemas["Error"] = ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            for statuses in ("4XX", "5XX"):
                operation["responses"][statuses] = {"description": "An error.", "content": content}
    return result
