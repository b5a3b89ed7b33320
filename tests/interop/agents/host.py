"""A host that a test starts itself, so that it can kill it."""

import json
import os
import signal
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import httpx2

T = TypeVar("T")
WORKSPACE = "/v1/workspaces/default"

http = httpx2.Client(timeout=120, trust_env=False, limits=httpx2.Limits(keepalive_expiry=0))


def eventually(probe: Callable[[], T | None], seconds: float = 30) -> T:
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {probe}"
        time.sleep(0.02)
    return answer


def new_name(stem: str) -> str:
    return f"{stem}-{uuid.uuid4().hex[:8]}"


class Host:
    def __init__(self, folder: Path, cache: Path) -> None:
        self.data, self.log = folder / "data", folder / "log"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        self.environment = {**inherited, "TENON_DATA": str(self.data), "TENON_CACHE": str(cache)}
        self.url = self.token = ""
        self.process = self.spawn()

    @classmethod
    @contextmanager
    def running(cls, folder: Path, cache: Path) -> Iterator["Host"]:
        host = cls(folder, cache)
        try:
            host.revive()
            host.token = host.tenon("token", "create", "--role", "member").strip()
            yield host
        finally:
            host.kill()

    def spawn(self) -> subprocess.Popen[bytes]:
        (self.data / "host.json").unlink(missing_ok=True)
        command = [os.environ["TENON_BIN"], "serve", "--listen", "127.0.0.1:0"]
        with self.log.open("a") as log:
            return subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

    def kill(self) -> None:
        process = self.process
        process.kill()
        process.wait()

    def revive(self) -> None:
        """Waits until it is ready, and starts it again as often as it is killed meanwhile."""

        def is_ready() -> bool:
            if (status := self.process.poll()) is not None:
                assert status == -signal.SIGKILL, self.log.read_text()
                self.process = self.spawn()
            with suppress(FileNotFoundError, ValueError, httpx2.TransportError):
                self.url = json.loads((self.data / "host.json").read_text())["url"]
                return http.get(f"{self.url}/readyz").is_success
            return False

        eventually(is_ready, seconds=180)

    def tenon(self, *arguments: str, stdin: str = "") -> str:
        """Runs the command line as the administrator. It must succeed."""
        done = subprocess.run(
            [os.environ["TENON_BIN"], *arguments],
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @property
    def admin_token(self) -> str:
        return (self.data / "admin.token").read_text().strip()

    def send(
        self, method: str, path: str, body: Any = None, *, token: str = "", key: str = ""
    ) -> httpx2.Response:
        """A request to the workspace, by default a member's."""
        headers = {"Authorization": f"Bearer {token or self.token}"}
        headers |= {"Idempotency-Key": key} if key else {}
        return http.request(method, self.url + WORKSPACE + path, json=body, headers=headers)

    def ask(self, method: str, path: str, body: Any = None, **options: str) -> Any:
        """The answer to a request that must succeed."""
        reply = self.send(method, path, body, **options)
        assert reply.is_success, reply.text
        return reply.json()

    def add_model(self, name: str, origin: str, *options: str) -> None:
        upstream = ["--provider", "openai", "--model", name, "--base-url", f"{origin}/v1"]
        self.tenon("model", "add", name, *upstream, *options)

    def add_agent(self, *tools: str, model: str = "scripted", **settings: Any) -> str:
        name = new_name("agent")
        self.ask("POST", "/agents", {"name": name, "model": model, "tools": tools, **settings})
        return name

    def begin(self, agent: str, text: str, key: str = "") -> str:
        """Starts a run in a new thread, and gives the thread's id."""
        new = {"agent": agent, "title": "A test", "message": {"text": text}}
        return str(self.ask("POST", "/threads", new, key=key)["id"])

    def events(self, thread: str, after: int = 0) -> Iterator[Any]:
        """The stored events, as they come, until the run ends or waits."""
        headers = {"Authorization": f"Bearer {self.token}", "Last-Event-ID": str(after)}
        url = f"{self.url}{WORKSPACE}/threads/{thread}/events"
        with http.stream("GET", url, headers=headers) as reply:
            assert reply.is_success, reply.read()
            # A stream's keep-alives would hold off the client's own timeout.
            deadline = time.monotonic() + 120
            for line in reply.iter_lines():
                assert time.monotonic() < deadline, "the run is stuck"
                if line.startswith("data:") and "id" in (event := json.loads(line[5:])):
                    yield event
                    if event["type"] in ("run_ended", "run_waiting"):
                        return
        raise AssertionError("the stream ended before the run")

    def complete(self, thread: str, after: int = 0) -> list[Any]:
        """The events of a run that must complete."""
        events = list(self.events(thread, after))
        assert events[-1]["run"]["status"] == "completed", events[-1]
        return events

    def records(self, tool: str, outcome: str) -> list[Any]:
        """Waits for the first, since records are written a little after their calls."""
        logs = ["logs", "--json", "--tool", tool, "--outcome", outcome]
        return list(eventually(lambda: json.loads(self.tenon(*logs))["entries"]))


def parts(events: list[Any], kind: str, role: str | None = None) -> list[Any]:
    messages = [event["message"] for event in events if event["type"] == "message"]
    chosen = [message for message in messages if role in (None, message["role"])]
    return [part for message in chosen for part in message["parts"] if part["type"] == kind]
