"""A host, alone or as a node, that keeps its port through restarts."""

import json
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from host_process import HostProcess, eventually
from servers import LOOPBACK, Servers, free_ports

http = httpx2.Client(timeout=60, trust_env=False, limits=httpx2.Limits(keepalive_expiry=0))


class Node(HostProcess):
    withheld = ("TENON_", "AWS_")

    def __init__(self, folder: Path, settings: Mapping[str, str]) -> None:
        super().__init__(folder, settings)
        self.data.mkdir()
        self.address = f"{LOOPBACK}:{free_ports(1)[0]}"
        self.url = f"http://{self.address}"

    def send_signal(self, which: signal.Signals) -> None:
        assert self.process
        self.process.send_signal(which)

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """The first argument may hold several, with spaces between them."""
        line, *more = arguments
        return super().run(*line.split(), *more, stdin=stdin)

    @property
    def token(self) -> str:
        [file] = [*self.data.glob("admin.token"), *self.data.glob("shared/admin.token")]
        return file.read_text().strip()

    def locate(self, path: str) -> str:
        """A path with no `/` at its start is within the workspace `default`."""
        return self.url + (path if path.startswith("/") else f"/v1/workspaces/default/{path}")

    def send(
        self, method: str, path: str, body: Any = None, *, token: str = "", key: str = ""
    ) -> httpx2.Response:
        headers = {"Authorization": f"Bearer {token or self.token}"}
        headers |= {"Idempotency-Key": key} if key else {}
        content: dict[str, Any] = {"content" if isinstance(body, bytes) else "json": body}
        return http.request(method, self.locate(path), headers=headers, **content)

    def ask(self, method: str, path: str, body: Any = None, **options: str) -> Any:
        reply = self.send(method, path, body, **options)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def ledger(self, method: str, **arguments: Any) -> Any:
        return self.ask("POST", f"services/ledger/methods/{method}", arguments)["result"]

    def pages(self, path: str, field: str) -> Iterator[Any]:
        page = self.ask("GET", path)
        yield from page[field]
        while page["next"]:
            page = self.ask("GET", f"{path}?before={page['next']}")
            yield from page[field]

    @contextmanager
    def follow(self, path: str) -> Iterator[Iterator[tuple[str, Any]]]:
        """Server-sent events, each with its name."""

        def events(lines: Iterator[str]) -> Iterator[tuple[str, Any]]:
            name, keep_alives = "", 0
            for line in lines:
                keep_alives += line.startswith(":")
                assert keep_alives < 6, "nothing comes"
                if line.startswith("event:"):
                    name = line[6:].strip()
                elif line.startswith("data:"):
                    yield name, json.loads(line[5:])

        headers = {"Authorization": f"Bearer {self.token}"}
        with http.stream("GET", self.locate(path), headers=headers) as reply:
            assert reply.is_success, reply.read()
            yield events(reply.iter_lines())

    @property
    def id(self) -> str:
        return str(self.ask("GET", "/v1/nodes")["own"])


def node_of(servers: Servers, name: str, folder: Path, shared: Path) -> Node:
    """A link stands in for the mount."""
    node = Node(folder, servers.settings(name))
    shared.mkdir(exist_ok=True)
    (node.data / "shared").symlink_to(shared)
    return node


def lend_cache(lender: Node, node: Node) -> None:
    """Spares it from compiling the built-in plugins once more."""
    shutil.copytree(lender.data / "cache", node.data / "cache")


@contextmanager
def running(*nodes: Node) -> Iterator[None]:
    """They start at the same moment."""
    try:
        for node in nodes:
            node.spawn()
        for node in nodes:
            eventually(node.is_ready, seconds=600)
        yield
    finally:
        for node in nodes:
            node.kill()
