"""Starts a host, waits for it, runs its command line, and stops it."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import ClassVar, Self, TypeVar

T = TypeVar("T")
ANY_PORT = "127.0.0.1:0"


def eventually(probe: Callable[[], T | None], seconds: float = 90) -> T:
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {probe}"
        time.sleep(0.02)
    return answer


def cache_setting(folder: Path) -> dict[str, str]:
    """Compiled code goes below `folder`, unless the suite was given a cache."""
    return {"TENON_CACHE": os.environ.get("TENON_CACHE", str(folder / "compiled"))}


class HostProcess:
    """The binary in TENON_BIN, with its data and its log in `folder`."""

    # The beginnings of the variables that it does not inherit.
    withheld: ClassVar[tuple[str, ...]] = ("TENON_",)
    # Whether the log has standard output too.
    logs_greeting: ClassVar[bool] = True

    def __init__(self, folder: Path, settings: Mapping[str, str], *flags: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.data, self.log, self.flags = folder / "data", folder / "log", flags
        self.binary, self.address, self.url = os.environ["TENON_BIN"], ANY_PORT, ""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(self.withheld)}
        self.environment = {**inherited, "TENON_DATA": str(self.data), **settings}
        self.cwd: Path | None = None
        self.process: subprocess.Popen[bytes] | None = None

    def spawn(self) -> None:
        """It does not wait."""
        if self.address.endswith(":0"):
            (self.data / "host.json").unlink(missing_ok=True)
        command = [self.binary, "serve", "--listen", self.address, *self.flags]
        with self.log.open("a") as log:
            out = log if self.logs_greeting else subprocess.DEVNULL
            self.process = subprocess.Popen(
                command, env=self.environment, cwd=self.cwd, stdout=out, stderr=log
            )

    def is_ready(self) -> bool:
        assert self.process
        assert self.process.poll() is None, self.log.read_text()
        return self.answers()

    def answers(self) -> bool:
        """Whether `/readyz` succeeds. On the way it learns `url`."""
        with suppress(OSError, ValueError, HTTPException):
            if self.address.endswith(":0"):
                self.url = json.loads((self.data / "host.json").read_text())["url"]
            with closing(HTTPConnection(self.url.removeprefix("http://"), timeout=60)) as probe:
                probe.request("GET", "/readyz")
                reply = probe.getresponse()
                reply.read()
                return reply.status == 200
        return False

    def wait_until_ready(self) -> None:
        eventually(self.is_ready, seconds=300)

    def start(self) -> None:
        self.spawn()
        self.wait_until_ready()

    @contextmanager
    def started(self) -> Iterator[Self]:
        """It is killed at the end."""
        try:
            self.start()
            yield self
        finally:
            self.kill()

    def stop(self, how: signal.Signals = signal.SIGTERM, seconds: float = 60) -> int | None:
        """Gives the exit code, if it was ever started."""
        # Another thread may start the next one meanwhile.
        if not (process := self.process):
            return None
        process.send_signal(how)
        return process.wait(seconds)

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Runs the command line as the administrator."""
        return subprocess.run(
            [self.binary, *arguments],
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def tenon(self, *arguments: str, stdin: str = "") -> str:
        """The output of a command that must succeed."""
        done = self.run(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @property
    def admin_token(self) -> str:
        return (self.data / "admin.token").read_text().strip()
