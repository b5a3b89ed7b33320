"""Tools with the schemas that the conformance suite looks for, which no Rust type derives."""

import json

from wit_world import exports
from wit_world.exports.tools import Definition, Output, Request

CONTACT = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "$defs": {"address": {"$anchor": "addressDef", "type": "object"}},
    "properties": {
        "address": {"$ref": "#/$defs/address"},
        "contactMethod": {"enum": ["phone", "email"]},
        "phone": {"type": "string"},
        "email": {"type": "string"},
    },
    "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
    "if": {"properties": {"contactMethod": {"const": "phone"}}, "required": ["contactMethod"]},
    "then": {"required": ["phone"]},
    "else": {"required": ["email"]},
    "additionalProperties": False,
}

ROUTED = {
    "type": "object",
    "properties": {"region": {"type": "string", "x-mcp-header": "Region"}},
    "required": ["region"],
}


class Tools(exports.Tools):
    def list(self) -> list[Definition]:
        return [
            Definition(
                name=name,
                description="Returns its arguments.",
                input_schema=json.dumps(schema),
                output_schema=None,
                read_only=True,
                idempotent=True,
                extra=None,
            )
            for name, schema in [("schema_2020_12_tool", CONTACT), ("routed", ROUTED)]
        ]

    def call(self, request: Request) -> Output:
        return Output(value=request.arguments, parts=[], extra=None)
