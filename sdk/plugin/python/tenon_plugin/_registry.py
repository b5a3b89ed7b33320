"""`@tool`, and the definitions that come of it."""

import dataclasses
import inspect
import json
import re
from collections.abc import Callable
from typing import Any, TypeVar, get_args, get_origin, overload

from . import _docstring, _json, _shapes
from ._annotations import Reader, Unsupported, hints_of
from ._reply import Media, Reply

F = TypeVar("F", bound=Callable[..., Any])


class DefinitionError(Exception):
    """A function that cannot be a tool. The build stops with this message."""


@dataclasses.dataclass(frozen=True)
class _Marked:
    function: Callable[..., Any]
    name: str
    read_only: bool
    idempotent: bool


@dataclasses.dataclass(frozen=True)
class Tool(_Marked):
    description: str
    arguments: _shapes.Shape
    output_schema: _shapes.Schema | None

    def call(self, arguments: str) -> Reply[str | None]:
        """Takes JSON, and gives a reply whose value is JSON."""
        result = self.function(**self.arguments.convert(json.loads(arguments), ""))
        if not isinstance(result, Reply):
            result = Reply(None, result) if isinstance(result, Media) else Reply(result)
        has_value = result.value is not None or self.output_schema is not None
        return Reply(_json.dumps(result.value) if has_value else None, *result.parts)


_marked: list[_Marked] = []


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(
    *, name: str | None = None, read_only: bool = False, idempotent: bool = False
) -> Callable[[F], F]: ...
def tool(
    function: F | None = None,
    /,
    *,
    name: str | None = None,
    read_only: bool = False,
    idempotent: bool = False,
) -> F | Callable[[F], F]:
    """Makes a tool of a typed, documented function, and leaves the function as it is.

    Args:
        name: Replaces the function's name.
        read_only: The tool changes nothing. Implies `idempotent`.
        idempotent: Calling twice has the effect of calling once.
    """

    def mark(function: F) -> F:
        if not inspect.isfunction(inspect.unwrap(function)):
            raise TypeError("@tool goes on a function, and its options are keywords")
        hints = bool(read_only), bool(read_only or idempotent)
        _marked.append(_Marked(function, name or function.__name__, *hints))
        return function

    return mark if function is None else mark(function)


def describe_all() -> dict[str, Tool]:
    """Runs after the import, so that an annotation may name a class that is defined later."""
    if not _marked:
        raise DefinitionError("plugin.py has no tool\nhint: put @tool on a function")
    tools: dict[str, Tool] = {}
    for marked in _marked:
        try:
            if marked.name in tools:
                raise Unsupported("another tool has this name\nhint: give one @tool(name=...)")
            tools[marked.name] = _describe(marked)
        except Unsupported as error:
            code = inspect.unwrap(marked.function).__code__
            place = f"{code.co_filename}:{code.co_firstlineno}"
            raise DefinitionError(f"{place}: the tool `{marked.name}`: {error}") from None
    return dict(sorted(tools.items()))


def _describe(marked: _Marked) -> Tool:
    function = marked.function
    description, notes = _docstring.parse(function.__doc__)
    if not description:
        raise Unsupported("it has no docstring\nhint: say what it does; a model chooses it by that")
    if not re.fullmatch(r"[A-Za-z0-9_-]+", marked.name):
        raise Unsupported("a name has only ASCII letters, digits, `_` and `-`")
    deferred = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
    if any(test(function) for test in deferred):
        raise Unsupported("it must be a plain function, with no `async` or `yield`")
    hints = hints_of(function)
    return Tool(
        **vars(marked),
        description=description,
        arguments=_arguments(inspect.signature(function), hints, notes),
        output_schema=_output_schema(hints.get("return", Any)),
    )


def _arguments(
    signature: inspect.Signature, hints: dict[str, Any], notes: dict[str, str]
) -> _shapes.Shape:
    if strays := notes.keys() - signature.parameters.keys():
        raise Unsupported(f"its docstring describes `{min(strays)}`, which is not a parameter")
    fields = {}
    for name, parameter in signature.parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise Unsupported(f"{name}: a parameter must be one value that can be passed by name")
        if name not in hints:
            raise Unsupported(f"{name}: it has no type\nhint: annotate it, as in `{name}: str`")
        default = dataclasses.MISSING if parameter.default is parameter.empty else parameter.default
        fields[name] = Reader(is_input=True).field(hints[name], default, notes.get(name), name)
    return _shapes.record(fields, dict, closed=True)


def _output_schema(hint: Any) -> _shapes.Schema | None:
    if get_origin(hint) is Reply:
        [hint] = get_args(hint)
    if hint in (type(None), Any, Reply, Media):
        return None
    return Reader(is_input=False).shape(hint, "the result").schema
