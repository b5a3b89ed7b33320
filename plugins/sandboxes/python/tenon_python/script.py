"""Runs a script as `__main__`, and prints its last expression's value or its traceback."""

import ast
import atexit
import builtins
import itertools
import linecache
import sys
import traceback
from types import ModuleType
from typing import Any

from .tools import Tools

# Within `<>`, linecache would give a traceback none of its lines.
_FILE = "script.py"
_BUILT_IN = {"tools": Tools(), "exit": sys.exit, "quit": sys.exit}


def run(source: str) -> int:
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(builtins).update(_BUILT_IN)
    code = _attempt(source.removeprefix("\ufeff"), vars(main))
    atexit._run_exitfuncs()
    # As at Python's own end, this closes an archive that was left open.
    vars(main).clear()
    return code


def _attempt(source: str, names: dict[str, Any]) -> int:
    linecache.cache[_FILE] = (0, None, [f"{line}\n" for line in source.split("\n")], _FILE)
    try:
        _evaluate(source, names)
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return ending.code or 0
        print(ending.code, file=sys.stderr)
        return 1
    except BaseException as error:  # noqa: BLE001
        _print_traceback(error)
        return 1
    return 0


def _evaluate(source: str, names: dict[str, Any]) -> None:
    tree = ast.parse(source, _FILE)
    last = None
    if tree.body and isinstance(statement := tree.body[-1], ast.Expr):
        last = compile(ast.Expression(statement.value), _FILE, "eval")
        tree.body.pop()
    exec(compile(tree, _FILE, "exec"), names)  # noqa: S102
    if last:
        sys.displayhook(eval(last, names))


def _print_traceback(error: BaseException) -> None:
    report = traceback.TracebackException.from_exception(error)
    frames = itertools.dropwhile(lambda frame: frame.filename != _FILE, report.stack)
    # The driver and the SDK were built from these folders.
    report.stack[:] = [frame for frame in frames if not frame.filename.startswith(("/0/", "/1/"))]
    print("".join(report.format()), end="", file=sys.__stderr__)
