"""The real host, on a data folder of its own."""

import json
import os
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

http = httpx2.Client(timeout=120, trust_env=False, limits=httpx2.Limits(keepalive_expiry=0))


class Host:
    def __init__(self, folder: Path, cache: Path) -> None:
        self.data, self.log = folder / "data", folder / "log"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        self.environment = {**inherited, "TENON_DATA": str(self.data), "TENON_CACHE": str(cache)}
        self.url = ""
        self.process = self.spawn("127.0.0.1:0")

    @classmethod
    @contextmanager
    def running(cls, folder: Path) -> Iterator["Host"]:
        host = cls(folder, Path(os.environ.get("TENON_CACHE", folder / "compiled")))
        try:
            host.wait_until_ready()
            yield host
        finally:
            host.kill()

    def spawn(self, address: str) -> subprocess.Popen[bytes]:
        command = [os.environ["TENON_BIN"], "serve", "--listen", address]
        with self.log.open("a") as log:
            return subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def revive(self) -> None:
        """At the same URL. It does not wait."""
        self.process = self.spawn(self.url.removeprefix("http://"))

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + 300
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(FileNotFoundError, ValueError, httpx2.TransportError):
                self.url = json.loads((self.data / "host.json").read_text())["url"]
                if http.get(f"{self.url}/readyz").is_success:
                    return
            time.sleep(0.05)
        raise AssertionError(f"the host did not start:\n{self.log.read_text()}")

    def tenon(self, *arguments: str) -> str:
        """Runs the command line as the administrator. It must succeed."""
        command = [os.environ["TENON_BIN"], *arguments]
        done = subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=120, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def add_workspace(self) -> str:
        name = f"sdk-{uuid.uuid4().hex[:8]}"
        self.tenon("workspace", "create", name)
        self.tenon("enable", "files", "--allow-files", "write", "-w", name)
        self.tenon("enable", "time", "-w", name)
        self.tenon("policy", "ask", "time_add", "-w", name)
        return name

    def add_helper(self, workspace: str, model_url: str) -> None:
        model = {"provider": "openai", "model": "m", "base_url": f"{model_url}/v1", "retries": 0}
        admin = {"Authorization": f"Bearer {(self.data / 'admin.token').read_text().strip()}"}
        route = f"{self.url}/v1/workspaces/{workspace}/models/scripted"
        answer = http.put(route, json=model, headers=admin)
        assert answer.is_success, answer.text
        self.tenon("agent", "create", "helper", "--model=scripted", "--no-titles", "-w", workspace)

    def add_token(self, workspace: str, role: str) -> str:
        return self.tenon("token", "create", "--role", role, "-w", workspace)
