"""Reads the shape of an annotation."""

import dataclasses
import inspect
import json
import types
import typing
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Annotated, Any, Literal, NotRequired, Required, get_args, get_origin

from . import _docstring, _json, _shapes
from ._shapes import Field, Shape

_SUPPORTED = "str, int, float, bool, None, list, dict, Literal, Enum, a dataclass or a TypedDict"


class Unsupported(Exception):
    """An annotation or a default that has no JSON Schema."""


def hints_of(owner: Any) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner, include_extras=True)
    except (NameError, AttributeError, SyntaxError, TypeError) as error:
        raise Unsupported(f"cannot read the annotations of {owner.__name__}: {error}") from None


@dataclasses.dataclass(frozen=True)
class Reader:
    # Input has defaults and refuses unknown keys. Output has every field, and may gain more.
    is_input: bool
    enclosing: tuple[Any, ...] = ()

    def shape(self, hint: Any, where: str) -> Shape:
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if hint is None:
            return _shapes.scalar(type(None))
        if hint is Any or hint is object:
            return _shapes.ANYTHING
        if isinstance(hint, type) and hint in _shapes.SCALARS:
            return _shapes.scalar(hint)
        if origin is Annotated:
            return self._annotated(arguments, where)
        if origin in (Required, NotRequired):
            return self.shape(arguments[0], where)
        if origin in (typing.Union, types.UnionType):
            return _shapes.union([self.shape(member, where) for member in arguments])
        if origin is Literal or (isinstance(hint, type) and issubclass(hint, Enum)):
            options = list(arguments or hint)
            _as_json(options, where)
            return _shapes.choice(options)
        if origin in (list, Sequence):
            return _shapes.array(self.shape(arguments[0] if arguments else Any, where))
        if origin in (dict, Mapping):
            key, value = arguments or (str, Any)
            if self.shape(key, where).schema != {"type": "string"}:
                raise Unsupported(f"{where}: the keys of a dict must be str")
            return _shapes.mapping(self.shape(value, where))
        return self._named(hint, where)

    def field(self, hint: Any, default: Any, description: str | None, where: str) -> Field:
        """A parameter, or a field of a dataclass. `default` is `MISSING` if there is none."""
        shape = _described(self.shape(hint, where), description)
        if not self.is_input:
            return Field(shape, required=True)
        if default is dataclasses.MISSING:
            optional = _is_optional(hint)
            return Field(shape, required=not optional, none_if_absent=optional)
        if default is not None:
            shape = shape.adding({"default": _as_json(default, where)})
        return Field(shape, required=False)

    def _annotated(self, arguments: tuple[Any, ...], where: str) -> Shape:
        shape = self.shape(arguments[0], where)
        for note in arguments[1:]:
            if isinstance(note, str):
                shape = shape.adding({"description": note})
            elif isinstance(note, dict):
                shape = shape.adding(_as_json(note, where))
        return shape

    def _named(self, hint: Any, where: str) -> Shape:
        name = inspect.formatannotation(hint)
        if hint in self.enclosing:
            raise Unsupported(f"{where}: {name} contains itself\nhint: use Any for the inner one")
        inner = Reader(self.is_input, (*self.enclosing, hint))
        if isinstance(hint, typing.NewType):
            return inner.shape(hint.__supertype__, where)
        if type(hint).__name__ == "TypeAliasType":
            return inner.shape(hint.__value__, where)
        if isinstance(hint, type) and dataclasses.is_dataclass(hint):
            return inner._dataclass(hint, where)
        # `is_typeddict` does not know those of typing_extensions.
        if isinstance(hint, type) and hasattr(hint, "__required_keys__"):
            return inner._typed_dict(hint, where)
        raise Unsupported(f"{where}: the type {name} is not supported\nhint: use {_SUPPORTED}")

    def _dataclass(self, kind: Any, where: str) -> Shape:
        hints, (_, notes) = hints_of(kind), _docstring.parse(kind.__doc__)
        if any(isinstance(hint, dataclasses.InitVar) for hint in hints.values()):
            raise Unsupported(f"{where}: {kind.__name__} has an InitVar, which is not supported")
        fields = {}
        for each in dataclasses.fields(kind):
            if each.init or not self.is_input:
                # What a factory gives may differ from call to call, so the schema names no default.
                default = each.default if each.default_factory is dataclasses.MISSING else None
                name = each.name
                fields[name] = self.field(hints[name], default, notes.get(name), f"{where}.{name}")
        return _shapes.record(fields, kind, closed=self.is_input)

    def _typed_dict(self, kind: Any, where: str) -> Shape:
        _, notes = _docstring.parse(kind.__doc__)
        fields = {}
        for name, hint in hints_of(kind).items():
            # `__required_keys__` misses these two markers when annotations are strings.
            marker = get_origin(_bare(hint))
            required = marker is Required or (
                marker is not NotRequired and name in kind.__required_keys__
            )
            shape = _described(self.shape(hint, f"{where}.{name}"), notes.get(name))
            fields[name] = Field(shape, required)
        return _shapes.record(fields, dict, closed=self.is_input)


def _bare(hint: Any) -> Any:
    return get_args(hint)[0] if get_origin(hint) is Annotated else hint


def _is_optional(hint: Any) -> bool:
    hint = _bare(hint)
    return get_origin(hint) in (typing.Union, types.UnionType) and type(None) in get_args(hint)


def _described(shape: Shape, description: str | None) -> Shape:
    return shape.adding({"description": description}) if description else shape


def _as_json(value: object, where: str) -> Any:
    try:
        return json.loads(_json.dumps(value))
    except (TypeError, ValueError):
        raise Unsupported(f"{where}: {value!r} cannot be written as JSON") from None
