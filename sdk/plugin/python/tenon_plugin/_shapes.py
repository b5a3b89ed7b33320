"""What the JSON of a type looks like, and how it becomes a value of that type.

A schema and its conversion are made together, so they cannot disagree. Schemas are inlined, since
not every model API follows a `$ref`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import _json
from ._failure import InvalidArguments

Schema = dict[str, Any]
SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


@dataclass(frozen=True)
class Shape:
    schema: Schema
    # Takes parsed JSON and its path. The host has checked it, but a union must find its member.
    convert: Callable[[Any, str], Any]

    def adding(self, keywords: Schema) -> "Shape":
        return Shape(self.schema | keywords, self.convert)


@dataclass(frozen=True)
class Field:
    shape: Shape
    required: bool
    # It may be left out, but has no default that Python would fill in.
    none_if_absent: bool = False


ANYTHING = Shape({}, lambda value, _path: value)


def _require(holds: bool, path: str, expected: str) -> None:
    if not holds:
        raise InvalidArguments(f"{path or 'the arguments'}: expected {expected}")


def scalar(kind: type) -> Shape:
    def convert(value: Any, path: str) -> Any:
        if kind is float and type(value) is int:
            return float(value)
        if kind is int and type(value) is float and value.is_integer():
            return int(value)
        _require(type(value) is kind, path, SCALARS[kind])
        return value

    return Shape({"type": SCALARS[kind]}, convert)


def choice(options: list[Any]) -> Shape:
    """The values of a `Literal`, or the members of an `Enum`."""
    values = json.loads(_json.dumps(options))
    kinds = {SCALARS.get(type(value)) for value in values}

    def convert(value: Any, path: str) -> Any:
        # In Python, True equals 1.
        same = [v == value and isinstance(v, bool) == isinstance(value, bool) for v in values]
        _require(any(same), path, f"one of {values}")
        return options[same.index(True)]

    typed = {"type": kinds.pop()} if len(kinds) == 1 and None not in kinds else {}
    return Shape({**typed, "enum": values}, convert)


def array(item: Shape) -> Shape:
    def convert(value: Any, path: str) -> Any:
        _require(isinstance(value, list), path, "an array")
        return [item.convert(each, f"{path}[{index}]") for index, each in enumerate(value)]

    return Shape({"type": "array", "items": item.schema}, convert)


def mapping(item: Shape) -> Shape:
    def convert(value: Any, path: str) -> Any:
        _require(isinstance(value, dict), path, "an object")
        return {key: item.convert(each, f"{path}.{key}") for key, each in value.items()}

    return Shape({"type": "object", "additionalProperties": item.schema or True}, convert)


def union(members: list[Shape]) -> Shape:
    def convert(value: Any, path: str) -> Any:
        # Otherwise `float | int` would turn 1 into 1.0.
        exact = [m for m in members if m.schema.get("type") == SCALARS.get(type(value), "")]
        complaints = []
        for member in [*exact, *members]:
            try:
                return member.convert(value, path)
            except InvalidArguments as complaint:
                if member.schema != {"type": "null"}:
                    complaints.append(str(complaint))
        raise InvalidArguments("; or ".join(dict.fromkeys(complaints)))

    schemas = [member.schema for member in members]
    only, *others = [schema for schema in schemas if schema != {"type": "null"}] or schemas
    if others or not isinstance(only.get("type"), str):
        return Shape({"anyOf": schemas}, convert)
    values = {"enum": [*only["enum"], None]} if "enum" in only else {}
    return Shape(only | {"type": [only["type"], "null"]} | values, convert)


def record(fields: dict[str, Field], make: Callable[..., Any], *, closed: bool) -> Shape:
    """An object with fixed keys, which `make` takes as keyword arguments."""
    required = [name for name, field in fields.items() if field.required]
    absent = {name: None for name, field in fields.items() if field.none_if_absent}

    def convert(value: Any, path: str) -> Any:
        fits = isinstance(value, dict) and set(required) <= value.keys() <= fields.keys()
        _require(fits, path, f"an object with the keys {', '.join(fields)}")
        given = {
            name: fields[name].shape.convert(each, f"{path}.{name}" if path else name)
            for name, each in value.items()
        }
        try:
            return make(**absent | given)
        except (ValueError, InvalidArguments) as error:
            # A dataclass checks itself in `__post_init__`.
            raise InvalidArguments(f"{path}: {error}") from error

    properties = {name: field.shape.schema for name, field in fields.items()}
    schema: Schema = {"type": "object", "properties": properties}
    if required:
        schema["required"] = required
    if closed:
        schema["additionalProperties"] = False
    return Shape(schema, convert)
