"""A host that a test starts and stops itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import httpx2

from host_process import HostProcess

http = httpx2.Client(timeout=120, trust_env=False, limits=httpx2.Limits(keepalive_expiry=0))


class Host(HostProcess):
    """`with Host(...) as host` starts it, and kills it if the test has not stopped it."""

    withheld = ("TENON_", "OTEL_")
    logs_greeting = False

    def __init__(
        self, folder: Path, cache: Path, *flags: str, env: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(folder, {"TENON_CACHE": str(cache), **(env or {})}, *flags)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def send(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> httpx2.Response:
        """As the administrator. `W/` stands for the routes of the workspace `default`."""
        url = self.url + path.replace("W/", "/v1/workspaces/default/", 1)
        headers = {"Authorization": f"Bearer {self.admin_token}", **(headers or {})}
        return http.request(method, url, json=body, headers=headers)

    def ask(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> Any:
        """The answer to a request that must succeed."""
        reply = self.send(method, path, body, headers)
        assert reply.is_success, reply.text
        return reply.json()
