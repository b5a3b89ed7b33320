"""Imports the standard library at build time, since a component keeps only what was imported."""

import importlib
import pkgutil
import sys
import warnings

# These act when they are imported, need a screen or a terminal, or serve only to work on Python.
_LEFT_OUT = {
    *["__main__", "antigravity", "this"],
    *["_pyrepl", "curses", "idlelib", "tkinter", "turtle", "turtledemo"],
    *["ensurepip", "pydoc_data", "test", "venv"],
}


def load() -> None:
    with warnings.catch_warnings(action="ignore"):
        for name in sorted(sys.stdlib_module_names):
            _load(name)


def _load(name: str) -> None:
    if name.rpartition(".")[2] in _LEFT_OUT:
        return
    try:
        module = importlib.import_module(name)
    # What is for another system fails in many ways, and a script then finds no such module.
    except Exception:  # noqa: BLE001
        return
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        _load(f"{name}.{child.name}")
