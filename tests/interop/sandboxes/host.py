"""A host that a test starts itself."""

import json
import os
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
WORKSPACE = "/v1/workspaces/default"

# The environment may name a proxy, which cannot reach loopback.
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def eventually(probe: Callable[[], T | None], seconds: float = 30) -> T:
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {probe}"
        time.sleep(0.05)
    return answer


class Host:
    def __init__(self, folder: Path) -> None:
        self.data, self.log, self.url = folder / "data", folder / "log", ""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        cache = os.environ["TENON_CACHE"]
        self.environment = {**inherited, "TENON_DATA": str(self.data), "TENON_CACHE": cache}

    @classmethod
    @contextmanager
    def running(cls, folder: Path) -> Iterator["Host"]:
        """It also has each plugin in TENON_PLUGINS, to try one without building the host."""
        host = cls(folder)
        try:
            host.start()
            if plugins := os.environ.get("TENON_PLUGINS"):
                for component in sorted(Path(plugins).glob("*.wasm")):
                    host.tenon("plugin", "install", str(component))
            yield host
        finally:
            host.stop()

    def start(self) -> None:
        (self.data / "host.json").unlink(missing_ok=True)
        command = [os.environ["TENON_BIN"], "serve", "--listen", "127.0.0.1:0"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        eventually(self.is_ready, seconds=300)

    def is_ready(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        with suppress(OSError, ValueError):
            self.url = json.loads((self.data / "host.json").read_text())["url"]
            direct.open(f"{self.url}/readyz", timeout=10).close()
            return True
        return False

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def attempt(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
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
        done = self.attempt(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @property
    def token(self) -> str:
        return (self.data / "admin.token").read_text().strip()

    def send(self, method: str, path: str, body: Any = None) -> tuple[int, Any]:
        """The status and the JSON of the administrator's request to the workspace."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + WORKSPACE + path, data, headers, method=method)
        try:
            reply = direct.open(request, timeout=300)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.status, json.loads(reply.read() or "null")

    def ask(self, method: str, path: str, body: Any = None) -> Any:
        """The answer to a request that must succeed."""
        status, answer = self.send(method, path, body)
        assert status < 300, answer
        return answer

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """The result of a call that must succeed."""
        return self.ask("POST", f"/tools/{tool}", arguments)["result"]

    def failure(self, tool: str, /, **arguments: Any) -> str:
        """The message and the hint of a call that must fail."""
        status, answer = self.send("POST", f"/tools/{tool}", arguments)
        assert status >= 400, answer
        return f"{answer['error']['message']}\n{answer['error'].get('hint') or ''}"
