"""The world `described`, for componentize-py."""

import json

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.tools import (
    Definition,
    Failure,
    Media,
    Output,
    Part_Media,
    Part_Text,
    Request,
)

SWATCH = Definition(
    name="swatch",
    description="Draws a colour.",
    input_schema=json.dumps(
        {
            "type": "object",
            "properties": {"colour": {"type": "string", "pattern": "^#[0-9a-f]{6}$"}},
            "required": ["colour"],
        }
    ),
    output_schema=json.dumps({"type": "object", "required": ["rgb"]}),
    read_only=True,
    idempotent=True,
    extra=None,
)


class Tools(exports.Tools):
    def list(self) -> list[Definition]:
        return [SWATCH]

    def call(self, request: Request) -> Output:
        colour = json.loads(request.arguments)["colour"]
        rgb = bytes.fromhex(colour[1:])
        if not any(rgb):
            raise Err(Failure("black is not a colour", invalid_arguments=True, extra=None))
        pixel = Media("image/x-portable-pixmap", b"P6 1 1 255\n" + rgb, name=None, extra=None)
        return Output(
            value=json.dumps({"rgb": [*rgb]}),
            parts=[Part_Text(colour), Part_Media(pixel)],
            extra=None,
        )
