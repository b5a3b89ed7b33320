"""A host that a test starts itself, so that it can kill it."""

import json
import signal
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from host_process import HostProcess, eventually

WORKSPACE = "/v1/workspaces/default"

http = httpx2.Client(timeout=120, trust_env=False, limits=httpx2.Limits(keepalive_expiry=0))


def new_name(stem: str) -> str:
    return f"{stem}-{uuid.uuid4().hex[:8]}"


class Host(HostProcess):
    def __init__(self, folder: Path, cache: Path) -> None:
        super().__init__(folder, {"TENON_CACHE": str(cache)})
        self.token = ""
        self.spawn()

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

    def revive(self) -> None:
        """Waits until it is ready, and starts it again as often as it is killed meanwhile."""

        def is_ready() -> bool:
            assert self.process
            if (status := self.process.poll()) is not None:
                assert status == -signal.SIGKILL, self.log.read_text()
                self.spawn()
            return self.answers()

        eventually(is_ready, seconds=180)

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
