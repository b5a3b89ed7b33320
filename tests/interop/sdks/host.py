"""The real host, on a data folder of its own."""

import uuid
from pathlib import Path

import httpx2

from host_process import HostProcess, cache_setting

http = httpx2.Client(timeout=120, trust_env=False, limits=httpx2.Limits(keepalive_expiry=0))


class Host(HostProcess):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, cache_setting(folder))

    def revive(self) -> None:
        """At the same URL. It does not wait."""
        self.address = self.url.removeprefix("http://")
        self.spawn()

    def tenon(self, *arguments: str, stdin: str = "") -> str:
        return super().tenon(*arguments, stdin=stdin).strip()

    def add_workspace(self) -> str:
        name = f"sdk-{uuid.uuid4().hex[:8]}"
        self.tenon("workspace", "create", name)
        self.tenon("enable", "files", "--allow-files", "write", "-w", name)
        self.tenon("enable", "time", "-w", name)
        self.tenon("policy", "ask", "time_add", "-w", name)
        return name

    def add_helper(self, workspace: str, model_url: str) -> None:
        model = {"provider": "openai", "model": "m", "base_url": f"{model_url}/v1", "retries": 0}
        admin = {"Authorization": f"Bearer {self.admin_token}"}
        route = f"{self.url}/v1/workspaces/{workspace}/models/scripted"
        answer = http.put(route, json=model, headers=admin)
        assert answer.is_success, answer.text
        self.tenon("agent", "create", "helper", "--model=scripted", "--no-titles", "-w", workspace)

    def add_token(self, workspace: str, role: str) -> str:
        return self.tenon("token", "create", "--role", role, "-w", workspace)
