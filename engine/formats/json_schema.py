"""The JSON Schema of our own format, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from engine.model.blocks import Link
from engine.model.schema import Model

_NAME = {"type": ["string", "number"]}


def json_schema() -> dict[str, Any]:
    """The JSON Schema of YAML and JSON models, with their shorthand."""
    schema = Model.model_json_schema(schema_generator=_AsWritten)
    schema["properties"]["$schema"] = {"type": "string"}
    schema["properties"]["scenarios"]["additionalProperties"] = {"type": ["object", "null"]}
    return {"$schema": _AsWritten.schema_dialect, **schema, "title": "naga model"}


class _AsWritten(GenerateJsonSchema):
    """Adds what the reader accepts: a name for a link, a number for a name, any letter case."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        record = super().model_schema(schema)
        return {"anyOf": [dict(_NAME), record]} if schema["cls"] is Link else record

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        text = super().str_schema(schema)
        return text if "pattern" in text else text | _NAME

    def literal_schema(self, schema: core_schema.LiteralSchema) -> JsonSchemaValue:
        exact = super().literal_schema(schema)
        if exact.get("type") != "string":
            return exact
        words = ("".join(map(_either_case, word)) for word in schema["expected"])
        return {"anyOf": [exact, {"type": "string", "pattern": f"^({'|'.join(words)})$"}]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _either_case(letter: str) -> str:
    return f"[{letter.lower()}{letter.upper()}]" if letter.isalpha() else "[ _-]"
