"""Other people's programs, kept from the user's own settings."""

import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
