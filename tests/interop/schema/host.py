"""The real host, on a data folder of its own."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv4Address
from itertools import count
from pathlib import Path
from typing import Any

import requests


def wait_for(what: str, found: Callable[[], Any], seconds: float = 60) -> Any:
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


class Host:
    def __init__(self, folder: Path) -> None:
        self.data, self.log = folder / "data", folder / "log"
        self.url = self.token = ""
        self.http = requests.Session()
        self.http.trust_env = False
        self.clients = count(int(IPv4Address("127.1.0.0")))

    @classmethod
    @contextmanager
    def running(cls, folder: Path, mock: str) -> Iterator["Host"]:
        host = cls(folder)
        environment = {
            "HOME": str(folder),
            "HTTPS_PROXY": mock,
            "TENON_DATA": str(host.data),
            "TENON_CACHE": os.environ.get("TENON_CACHE", str(folder / "compiled")),
            "TENON_LISTEN": "127.0.0.1:0",
            "TENON_TRUSTED_PROXY": "127.0.0.1",
            "TENON_OIDC_ISSUER": mock,
            "TENON_OIDC_AUDIENCE": "tenon",
            "TENON_OIDC_CLIENT_ID": "console",
        }
        command = [os.environ["TENON_BIN"], "serve"]
        with host.log.open("w") as log:
            process = subprocess.Popen(command, env=environment, cwd=folder, stdout=log, stderr=log)
        try:
            wait_for("the host", lambda: process.poll() is not None or host.is_ready(), 300)
            assert process.poll() is None, host.log.read_text()
            host.token = (host.data / "admin.token").read_text().strip()
            yield host
        finally:
            process.kill()
            process.wait()

    def is_ready(self) -> bool:
        with suppress(FileNotFoundError, ValueError, requests.ConnectionError):
            self.url = json.loads((self.data / "host.json").read_text())["url"]
            return self.http.get(f"{self.url}/readyz").ok
        return False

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
