"""The host's interfaces. They exist only during a call, so nothing else imports them by name."""

from typing import Any

_imports: Any = None


class Refusal(Exception):
    """The `err` of a WIT result, by a name that exists outside a component too."""

    def __init__(self, value: Any) -> None:
        self.value = value

    @property
    def case(self) -> str:
        return case_of(self.value)


def case_of(variant: object) -> str:
    """The bindings give each case a class, such as `ErrorCode_DnsTimeout`."""
    return type(variant).__name__.partition("_")[2]


def connect(imports: Any) -> None:
    global _imports
    _imports = imports


def connected() -> bool:
    return _imports is not None


def interface(name: str) -> Any:
    if not connected():
        raise RuntimeError(
            "the host can be reached only while Tenon runs a tool, not on import or in plain Python"
        )
    return getattr(_imports, name)


def attempt(function: Any, *arguments: object) -> Any:
    """Calls a function of the host that returns a result."""
    from componentize_py_types import Err  # type: ignore[import-not-found]

    try:
        return function(*arguments)
    except Err as error:
        raise Refusal(error.value) from None


def expect(kind: type, what: str, value: object) -> None:
    """The bindings trap on a wrong type, which no tool could catch or explain."""
    if not isinstance(value, kind):
        raise TypeError(f"{what} must be {kind.__name__}, not {type(value).__name__}")


def text(value: object) -> str:
    """A WIT string cannot hold the lone surrogates that a `str` can."""
    return str(value).encode(errors="replace").decode()
