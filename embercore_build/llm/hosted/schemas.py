"""Bring a JSON schema within what hosted providers accept. The caller still checks the reply against the original."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_KEPT = ("type", "description", "enum", "required", "minItems", "maxItems", "minimum", "maximum", "$ref")
# Providers refuse these, or enforce them by stopping mid-word, so the model is told of them instead.
_TOLD = ("minLength", "maxLength", "pattern", "format", "uniqueItems")


def response_format(schema: Mapping[str, Any]) -> dict[str, Any]:
    plain = _plain(schema)
    strict = plain.get("type") == "object" and _is_strict(plain)
    return {"type": "json_schema", "json_schema": {"name": "answer", "schema": plain, "strict": strict}}


def _plain(schema: Mapping[str, Any]) -> dict[str, Any]:
    plain = {key: schema[key] for key in _KEPT if key in schema}
    if told := ", ".join(f"{key}: {schema[key]}" for key in _TOLD if key in schema):
        plain["description"] = f"{plain.get('description', '')} ({told})".strip()
    if "const" in schema:
        plain["enum"] = [schema["const"]]
    if "type" not in plain and plain.get("enum") and all(isinstance(choice, str) for choice in plain["enum"]):
        plain["type"] = "string"
    for key in ("properties", "$defs", "definitions"):
        if key in schema:
            plain[key] = {name: _plain(part) for name, part in schema[key].items()}
    for key in ("items", "additionalProperties"):
        if key in schema:
            plain[key] = _plain(schema[key]) if isinstance(schema[key], Mapping) else schema[key]
    if "properties" in plain:
        plain.setdefault("additionalProperties", False)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        plain["anyOf"] = [_plain(choice) for choice in choices]
    return plain


def _is_strict(schema: Any) -> bool:
    """OpenAI enforces a schema only if everything has a type and every object is closed, with no optional key."""
    if not isinstance(schema, dict) or not schema.keys() & {"type", "anyOf", "$ref"}:
        return False
    kinds = str(schema.get("type"))
    properties = schema.get("properties", {})
    is_closed = schema.get("additionalProperties") is False and set(properties) == set(schema.get("required", ()))
    parts = [part for key in ("properties", "$defs", "definitions") for part in schema.get(key, {}).values()]
    parts += [*schema.get("anyOf", ()), *([schema.get("items")] if "array" in kinds else [])]
    return (is_closed or "object" not in kinds) and all(map(_is_strict, parts))
