"""Starts and stops a host."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import httpx2

T = TypeVar("T")


@dataclass
class Host:
    url: str
    token: str
    pid: int
    log: Path


def eventually(probe: Callable[[], T | None], seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {probe}"
        time.sleep(0.02)
    return answer


@contextmanager
def serving(folder: Path, *flags: str) -> Iterator[Host]:
    data, log = folder / "data", folder / "log"
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("TENON_", "OTEL_"))}
    command = [os.environ["TENON_BIN"], "serve", "--listen", "127.0.0.1:0", "--data", str(data)]
    command += ["--cache", os.environ["TENON_CACHE"], *flags]
    with log.open("w") as errors:
        process = subprocess.Popen(command, env=environment, stdout=errors, stderr=errors)

    def address() -> str | None:
        assert process.poll() is None, log.read_text()
        with suppress(FileNotFoundError, ValueError, httpx2.TransportError):
            url: str = json.loads((data / "host.json").read_text())["url"]
            return url if httpx2.get(f"{url}/readyz", trust_env=False).is_success else None
        return None

    try:
        url = eventually(address, seconds=300)
        yield Host(url, (data / "admin.token").read_text().strip(), process.pid, log)
    finally:
        process.kill()
        process.wait()
