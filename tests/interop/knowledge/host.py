"""The real host, on a data folder of its own."""

import time
from pathlib import Path
from typing import Any

import httpx2

from host_process import HostProcess, cache_setting

http = httpx2.Client(timeout=120, trust_env=False, limits=httpx2.Limits(keepalive_expiry=0))


class Host(HostProcess):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, cache_setting(folder))

    def post(self, path: str, body: Any) -> Any:
        """As the administrator. It must succeed."""
        admin = {"Authorization": f"Bearer {self.admin_token}"}
        answer = http.post(self.url + path, json=body, headers=admin)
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
