"""Loads at build time what a call would look for in files, since a component has none."""

import ast
import contextlib
import importlib
import importlib.util
import linecache
import sys
from collections.abc import Iterator

# Where componentize-py puts the first `--python-path`.
PROJECT = "/0/"

_CODECS = "ascii cp437 cp1252 idna latin_1 unicode_escape utf_8_sig utf_16 utf_16_be utf_16_le"
# The standard library imports these at their first use.
_LAZY = [
    *["_strptime", "copy", "heapq", "tokenize", "unicodedata", "warnings"],
    *(f"encodings.{codec}" for codec in _CODECS.split()),
]


def preload() -> None:
    for name in _LAZY:
        importlib.import_module(name)
    seen: set[str] = set()
    # A module that is loaded here may have lazy imports of its own.
    while fresh := sys.modules.keys() - seen:
        seen |= fresh
        for module in [sys.modules[name] for name in sorted(fresh)]:
            path = getattr(module, "__file__", None) or ""
            if path.startswith(PROJECT) and path.endswith(".py"):
                _preload_for(path, module.__package__)


def _preload_for(path: str, package: str | None) -> None:
    lines = linecache.getlines(path)
    # With no time of change, tracebacks keep these lines although the file is gone.
    linecache.cache[path] = (0, None, lines, path)
    for name in _imports_in_functions(ast.parse("".join(lines))):
        # It may be optional, or an attribute. If it is missed, the call says so.
        with contextlib.suppress(ImportError):
            importlib.import_module(importlib.util.resolve_name(name, package))


def _imports_in_functions(tree: ast.AST) -> Iterator[str]:
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    for node in (node for function in functions for node in ast.walk(function)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = "." * node.level + (f"{node.module}." if node.module else "")
            # Importing `a.b` loads `a`, also when `b` turns out to be no module.
            yield from (parent + alias.name for alias in node.names)
