"""Other people's programs, kept from the user's own settings."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

# A first start compiles the built-in plugins, which takes a dev build a while.
PATIENCE = 300


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


def alone_in(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "PATH": os.environ["PATH"]}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(home: Path, *words: str) -> Iterator[subprocess.Popen[bytes]]:
    with (
        (home / f"{words[0]}.log").open("w") as log,
        subprocess.Popen(words, cwd=home, env=alone_in(home), stdout=log, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()
