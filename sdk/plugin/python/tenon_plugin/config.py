"""The `--config` values of the grant, over the defaults of the manifest.

A secret is read in the same way, and gives its placeholder.
"""

from collections.abc import Callable
from typing import Any, TypeVar, overload

from . import _host
from ._failure import ToolError

T = TypeVar("T")


@overload
def get(key: str) -> str | None: ...
@overload
def get(key: str, parse: Callable[[str], T]) -> T | None: ...
def get(key: str, parse: Callable[[str], Any] = str) -> Any:
    """The setting, if it has a value. `parse` may be `int`, `float`, `bool` or a function."""
    _host.expect(str, "a setting's key", key)
    value = _ask("get", key)
    if value is None:
        return None
    try:
        return _boolean(value) if parse is bool else parse(value)
    except ValueError as error:
        raise ToolError(f"the setting `{key}` is invalid: {error}") from None


@overload
def require(key: str) -> str: ...
@overload
def require(key: str, parse: Callable[[str], T]) -> T: ...
def require(key: str, parse: Callable[[str], Any] = str) -> Any:
    """Like `get`, and fails with the flag that sets it."""
    value = get(key, parse)
    if value is None:
        flags = f"`--config {key}=VALUE`, or `--secret {key}` if it is a key"
        raise ToolError(f"the setting `{key}` has no value; enable the plugin with {flags}")
    return value


def all() -> dict[str, str]:
    return dict(_ask("get_all"))


def _boolean(value: str) -> bool:
    """`bool("false")` would be true."""
    if value.lower() not in ("true", "false"):
        raise ValueError("expected true or false")
    return value.lower() == "true"


def _ask(function: str, *arguments: str) -> Any:
    try:
        return _host.attempt(getattr(_host.interface("wasi_config_store"), function), *arguments)
    except _host.Refusal as refusal:
        raise ToolError(f"cannot read the settings: {refusal.value.value}") from None
