"""Code mode: each attribute of `tools` is a function that calls the tool of its name."""

from collections.abc import Callable
from typing import Any

from tenon_plugin import tools


class Tools:
    Error = tools.CallError

    def __getitem__(self, name: str) -> Callable[..., Any]:
        """For a name with a `-` in it."""
        return lambda **arguments: tools.call(name, arguments)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        # The language itself asks for such names.
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    # Or `list(tools)` would ask for one item after another, without end.
    __iter__ = None
