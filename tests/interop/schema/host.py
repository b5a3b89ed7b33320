"""The real host, on a data folder of its own."""

from ipaddress import IPv4Address
from itertools import count
from pathlib import Path
from typing import Any

import requests

from host_process import HostProcess, cache_setting


class Host(HostProcess):
    # It inherits nothing.
    withheld = ("",)

    def __init__(self, folder: Path, mock: str) -> None:
        settings = {
            "HOME": str(folder),
            "HTTPS_PROXY": mock,
            "TENON_TRUSTED_PROXY": "127.0.0.1",
            "TENON_OIDC_ISSUER": mock,
            "TENON_OIDC_AUDIENCE": "tenon",
            "TENON_OIDC_CLIENT_ID": "console",
        }
        super().__init__(folder, settings | cache_setting(folder))
        self.cwd, self.token = folder, ""
        self.http = requests.Session()
        self.http.trust_env = False
        self.clients = count(int(IPv4Address("127.1.0.0")))

    def start(self) -> None:
        super().start()
        self.token = self.admin_token

    def send(self, method: str, url: str, headers: Any, **more: Any) -> requests.Response:
        """Each request is another client's, since one client would get little but 429."""
        self.http.cookies.clear()
        headers = {**headers, "X-Forwarded-For": str(IPv4Address(next(self.clients)))}
        return self.http.request(
            method, url, headers=headers, timeout=120, allow_redirects=False, stream=True, **more
        )

    def ask(self, method: str, path: str, body: Any = None, **headers: str) -> requests.Response:
        content = {"data" if isinstance(body, bytes) else "json": body}
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        return self.send(method, self.url + path, headers, **content)

    def must(self, method: str, path: str, body: Any = None) -> Any:
        reply = self.ask(method, path, body)
        assert reply.ok, f"{method} {path}: {reply.text}"
        return reply.json() if reply.content.startswith(b"{") else None
