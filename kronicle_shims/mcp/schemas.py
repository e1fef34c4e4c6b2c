"""JSON Schemas, kept short and plain: a model reads them, and hosts differ in what they accept."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from kronicle_shims.mcp.arguments import Arguments


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class _ForInput(_Untitled):
    """An argument is optional by being left out, though null is taken to mean the same."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)


def of_arguments(arguments: type[Arguments], hidden: tuple[str, ...]) -> dict[str, Any]:
    schema = _flat(arguments.model_json_schema(schema_generator=_ForInput))
    for name in hidden:
        schema["properties"].pop(name, None)
    return schema


def of_result(result: type) -> dict[str, Any]:
    return _flat(TypeAdapter[Any](result).json_schema(schema_generator=_Untitled))


def compact(schema: dict[str, Any]) -> dict[str, Any]:
    """Only the names of a result's own fields, and the type of those that have just one."""
    fields = {
        name: {"type": field["type"]} if "type" in field else {}
        for name, field in schema["properties"].items()
    }
    return {"type": "object", "properties": fields}


def _flat(schema: dict[str, Any]) -> dict[str, Any]:
    """With each `$ref` replaced by what it refers to."""
    definitions = schema.pop("$defs", {})
    for definition in (schema, *definitions.values()):
        definition.pop("title", None)

    def resolved(node: Any) -> Any:
        if isinstance(node, dict) and "$ref" in node:
            return resolved(definitions[node["$ref"].rpartition("/")[2]])
        if isinstance(node, dict):
            return {key: resolved(value) for key, value in node.items()}
        return [resolved(item) for item in node] if isinstance(node, list) else node

    return dict(resolved(schema))
