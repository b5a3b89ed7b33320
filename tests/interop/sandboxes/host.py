"""A host that a test starts itself."""

import json
import os
import subprocess
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from host_process import HostProcess

WORKSPACE = "/v1/workspaces/default"

# The environment may name a proxy, which cannot reach loopback.
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Host(HostProcess):
    @classmethod
    @contextmanager
    def running(cls, folder: Path) -> Iterator["Host"]:
        """It also has each plugin in TENON_PLUGINS, to try one without building the host."""
        host = cls(folder, {"TENON_CACHE": os.environ["TENON_CACHE"]})
        try:
            host.start()
            if plugins := os.environ.get("TENON_PLUGINS"):
                for component in sorted(Path(plugins).glob("*.wasm")):
                    host.tenon("plugin", "install", str(component))
            yield host
        finally:
            host.shut_down()

    def shut_down(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.stop(seconds=30)
        self.kill()

    def send(self, method: str, path: str, body: Any = None) -> tuple[int, Any]:
        """The status and the JSON of the administrator's request to the workspace."""
        headers = {
            "Authorization": f"Bearer {self.admin_token}",
            "Content-Type": "application/json",
        }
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
