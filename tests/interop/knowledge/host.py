"""The real host, on a data folder of its own."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2

http = httpx2.Client(timeout=120, trust_env=False, limits=httpx2.Limits(keepalive_expiry=0))


class Host:
    def __init__(self, folder: Path) -> None:
        self.data, self.log, self.url = folder / "data", folder / "log", ""
        cache = os.environ.get("TENON_CACHE", str(folder / "compiled"))
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        self.environment = {**inherited, "TENON_DATA": str(self.data), "TENON_CACHE": cache}
        command = [os.environ["TENON_BIN"], "serve", "--listen", "127.0.0.1:0"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

    @classmethod
    @contextmanager
    def running(cls, folder: Path) -> Iterator["Host"]:
        host = cls(folder)
        try:
            host.wait_until_ready()
            yield host
        finally:
            host.process.kill()
            host.process.wait()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + 300
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(FileNotFoundError, ValueError, httpx2.TransportError):
                self.url = json.loads((self.data / "host.json").read_text())["url"]
                if http.get(f"{self.url}/readyz").is_success:
                    return
            time.sleep(0.05)
        raise AssertionError(f"the host did not start:\n{self.log.read_text()}")

    def tenon(self, *arguments: str) -> None:
        """Runs the command line as the administrator. It must succeed."""
        command = [os.environ["TENON_BIN"], *arguments]
        done = subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, done.stderr

    def post(self, path: str, body: Any) -> Any:
        """As the administrator. It must succeed."""
        token = (self.data / "admin.token").read_text().strip()
        answer = http.post(self.url + path, json=body, headers={"Authorization": f"Bearer {token}"})
        assert answer.is_success, answer.text
        return answer.json()


class Knowledge:
    """The service, in a new workspace."""

    def __init__(self, host: Host, workspace: str) -> None:
        self.host, self.workspace = host, workspace
        host.tenon("workspace", "create", workspace)
        self.tenon("enable", "knowledge", "--yes")

    def tenon(self, *arguments: str) -> None:
        self.host.tenon(*arguments, "--workspace", self.workspace)

    def call(self, method: str, **arguments: Any) -> Any:
        path = f"/v1/workspaces/{self.workspace}/services/knowledge/methods/{method}"
        return self.host.post(path, arguments)["result"]

    def use_model(self, model: str, url: str) -> None:
        self.tenon(
            "model", "add", "embed", "--provider=openai", "--model", model, "--base-url", url
        )

    def search(self, query: str, mode: str, limit: int) -> list[Any]:
        found = self.call("search", query=query, mode=mode, limit=limit)
        # A hybrid search whose model fails goes by words alone.
        assert found["mode"] == mode, found.get("note")
        return list(found["passages"])

    def wait_until_embedded(self) -> list[Any]:
        """Gives each status that it has seen on the way."""
        deadline, seen = time.monotonic() + 900, []
        while True:
            seen.append(status := self.call("status"))
            assert not status["failed"], status
            assert status["embedding_error"] is None
            if not status["waiting"] and status["embedded"] == status["passages"]:
                return seen
            assert time.monotonic() < deadline, status
            time.sleep(0.5)
