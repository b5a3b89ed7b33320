"""A host that a test starts and stops itself."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx2

T = TypeVar("T")

http = httpx2.Client(timeout=120, trust_env=False, limits=httpx2.Limits(keepalive_expiry=0))


def eventually(probe: Callable[[], T | None], seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {probe}"
        time.sleep(0.02)
    return answer


class Host:
    """`with Host(...) as host` starts it, and kills it if the test has not stopped it."""

    def __init__(
        self, folder: Path, cache: Path, *flags: str, env: Mapping[str, str] | None = None
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.data, self.log, self.flags = folder / "data", folder / "log", flags
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TENON_", "OTEL_"))}
        own = {"TENON_DATA": str(self.data), "TENON_CACHE": str(cache)}
        self.environment = {**inherited, **own, **(env or {})}
        self.url = ""
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop(signal.SIGKILL)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(signal.SIGKILL)

    def start(self) -> None:
        """Waits until it is ready. Its standard error is added to `log`."""
        (self.data / "host.json").unlink(missing_ok=True)
        command = [os.environ["TENON_BIN"], "serve", "--listen", "127.0.0.1:0", *self.flags]
        with self.log.open("a") as log:
            self.process = process = subprocess.Popen(
                command, env=self.environment, stdout=subprocess.DEVNULL, stderr=log
            )

        def is_ready() -> bool:
            assert process.poll() is None, self.log.read_text()
            with suppress(FileNotFoundError, ValueError, httpx2.TransportError):
                self.url = json.loads((self.data / "host.json").read_text())["url"]
                return http.get(f"{self.url}/readyz").is_success
            return False

        eventually(is_ready, seconds=300)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int | None:
        """Gives the exit code."""
        if self.process is None:
            return None
        self.process.send_signal(how)
        return self.process.wait(timeout=60)

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Runs the command line as the administrator."""
        return subprocess.run(
            [os.environ["TENON_BIN"], *arguments],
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

    def send(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> httpx2.Response:
        """As the administrator. `W/` stands for the routes of the workspace `default`."""
        token = (self.data / "admin.token").read_text().strip()
        url = self.url + path.replace("W/", "/v1/workspaces/default/", 1)
        headers = {"Authorization": f"Bearer {token}", **(headers or {})}
        return http.request(method, url, json=body, headers=headers)

    def ask(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> Any:
        """The answer to a request that must succeed."""
        reply = self.send(method, path, body, headers)
        assert reply.is_success, reply.text
        return reply.json()
