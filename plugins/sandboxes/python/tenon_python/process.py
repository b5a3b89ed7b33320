"""Makes the instance look like a new `python3` process: streams, arguments, variables, folder."""

import contextlib
import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Any

from tenon_plugin.driver import Job

_WORKSPACE = "/workspace"
_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


class _Channel(io.RawIOBase):
    def __init__(self, name: str, send: Callable[[bytes], None]) -> None:
        self.name = name
        self._send = send

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        chunk = bytes(data)
        self._send(chunk)
        return len(chunk)


def begin(job: Job) -> None:
    streams = {
        "stdin": io.TextIOWrapper(io.BytesIO(job.input), "utf-8", "surrogateescape", "\n"),
        "stdout": _lines(_Channel("<stdout>", job.stdout), "surrogateescape"),
        "stderr": _lines(_Channel("<stderr>", job.stderr), "backslashreplace"),
    }
    for name, stream in streams.items():
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    sys.argv = ["-c", *job.arguments]
    # It has the driver's settings, and the variables of the build.
    os.environ.clear()
    os.environ.update(job.environment)
    try:
        os.chdir(f"{_WORKSPACE}/{job.folder}" if job.folder else _WORKSPACE)
    except OSError:
        # Without the grant of files there is no /workspace, and a script can still compute.
        if job.folder:
            raise
    sys.path[:] = [""]


def _lines(channel: _Channel, errors: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(channel), "utf-8", errors, line_buffering=True)


def end() -> None:
    """The instance is thrown away, so nothing else would flush what a script has left open."""
    # The snapshot's objects are frozen, and so not among these.
    for file in gc.get_objects():
        if issubclass(type(file), _FILES):
            with contextlib.suppress(OSError, ValueError):
                file.flush()
