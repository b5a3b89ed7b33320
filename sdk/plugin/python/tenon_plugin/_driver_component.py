"""Serves `tenon:sandbox/driver`, as `_component` serves tools."""

import functools
import gc
import importlib
import sys
from typing import Any, NoReturn

from componentize_py_types import Err  # type: ignore[import-not-found]
from wit_world import imports
from wit_world.exports import driver as wit
from wit_world.imports.jobs import Channel

from . import _host, _snapshot
from .driver import Job

sys.dont_write_bytecode = True
importlib.import_module("wit_world.imports.tools")
_run = importlib.import_module("plugin").run
_snapshot.preload()


def _refuse(message: str) -> NoReturn:
    raise Err(wit.Failure(wit.FailureKind.INVALID, _host.text(message)))


class Driver:
    def exec(self, _sandbox: Any, command: Any, outlet: Any) -> int:
        if command.interactive:
            _refuse("this driver has no interactive jobs")
        _host.connect(imports)
        # The bindings drop it on return, and would trap if a script's `atexit` had done so first.
        outlet.finalizer.atexit = False
        job = Job(
            script=command.script,
            arguments=command.arguments,
            environment=dict(command.environment),
            folder=command.folder,
            input=command.input,
            stdout=functools.partial(outlet.print, Channel.STDOUT),
            stderr=functools.partial(outlet.print, Channel.STDERR),
        )
        try:
            # As a process would. The bindings trap on a number that is too large.
            return int(_run(job)) % 256
        except BaseException as error:  # noqa: BLE001
            _refuse(f"{type(error).__name__}: {error}")

    def _unused(self, *_: object) -> NoReturn:
        _refuse("this driver only runs scripts")

    # The host asks none of these of a driver whose place is `wasm`.
    create = attach = send = kill = port = sleep = wake = health = reset = destroy = _unused
    list_files = read_file = write_file = remove_file = _unused


# Or a script's first collection would write to, and so copy, every page of the snapshot.
gc.collect()
gc.freeze()
