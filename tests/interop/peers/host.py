"""The real host, on a data folder of its own."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from peer import Peer
from websockets.sync.client import connect


class Host:
    def __init__(self, folder: Path) -> None:
        self.data, self.log = folder / "data", folder / "log"
        cache = os.environ.get("TENON_CACHE", str(folder / "compiled"))
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        self.environment = {**inherited, "TENON_DATA": str(self.data), "TENON_CACHE": cache}

    @contextmanager
    def running(self) -> Iterator["Host"]:
        command = [os.environ["TENON_BIN"], "serve", "--listen", "127.0.0.1:0"]
        with self.log.open("a") as log:
            process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 300
            while self.run("device", "list").returncode:
                assert process.poll() is None, self.log.read_text()
                assert time.monotonic() < deadline, self.log.read_text()
                time.sleep(0.2)
            yield self
        finally:
            process.kill()
            process.wait()

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [os.environ["TENON_BIN"], *arguments]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=300, check=False
        )

    def tenon(self, *arguments: str) -> str:
        """Runs the command line as the administrator. It must succeed."""
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def add_model(self, name: str, url: str) -> None:
        self.tenon("model", "add", name, "--provider=openai", "--model", name, "--base-url", url)

    @contextmanager
    def connection(self) -> Iterator[Peer]:
        origin = json.loads((self.data / "host.json").read_text())["url"].replace("http", "ws", 1)
        url = f"{origin}/v1/workspaces/default/peers/websocket"
        with connect(url, proxy=None, max_queue=None, ping_interval=None) as socket:
            yield Peer(socket)

    @contextmanager
    def device(self, agent: str, **hello: Any) -> Iterator[Peer]:
        """A new one, which has joined by a registration token."""
        token = self.tenon("device", "token", "create", "--agent", agent)
        with self.connection() as peer:
            peer.hello(Ed25519PrivateKey.generate(), registration=token, **hello)
            peer.event("welcome")
            yield peer

    @contextmanager
    def page(self, **hello: Any) -> Iterator[Peer]:
        """The administrator's."""
        with self.connection() as peer:
            peer.event("challenge")
            peer.emit("hello", token=(self.data / "admin.token").read_text().strip(), **hello)
            peer.event("welcome")
            yield peer
