"""The example in docs/assistant, with stand-ins for its model and its search service."""

import json
import os
import re
import shutil
import socket
import struct
import subprocess
import tomllib
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlsplit

import pytest

from handler import listening
from host import Host

REPOSITORY = Path(os.environ["REPOSITORY"])
EXAMPLE = REPOSITORY / "docs/assistant"
# It serves its folder, and answers a WebSocket's first short message in capitals.
SERVER = """
import base64, hashlib, http.server
class Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    def do_GET(self):
        if not (key := self.headers["Sec-WebSocket-Key"]):
            return super().do_GET()
        proof = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        self.send_response(101)
        self.send_header("Connection", "Upgrade")
        self.send_header("Upgrade", "websocket")
        self.send_header("Sec-WebSocket-Accept", base64.b64encode(proof).decode())
        self.end_headers()
        length, mask = self.rfile.read(2)[1] & 127, self.rfile.read(4)
        text = bytes(byte ^ mask[at % 4] for at, byte in enumerate(self.rfile.read(length)))
        self.wfile.write(bytes([0x81, length]) + text.upper())
http.server.ThreadingHTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
"""
WAIT = "until (: </dev/tcp/127.0.0.1/8000) 2>/dev/null; do sleep 0.1; done"
CALLS = [
    ("web-search_query", {"query": "mortise"}),
    ("files_write", {"path": "index.html", "content": "<title>Joints</title><h1>Mortise</h1>"}),
    ("files_write", {"path": "serve.py", "content": SERVER}),
    ("shell_start", {"name": "server", "command": "python3 serve.py"}),
    ("shell_run", {"command": WAIT, "timeout_seconds": 30}),
    ("browser_navigate", {"url": "http://localhost:8000/"}),
    ("browser_screenshot", {}),
    ("shell_preview", {"port": 8000}),
]


class Services(BaseHTTPRequestHandler):
    """A SearXNG, and a model that makes CALLS and then repeats the last result."""

    conversation: ClassVar[list[Any]] = []

    def do_GET(self) -> None:
        found = {"title": "Mortise", "url": "https://example.com/", "content": "A hole in wood"}
        self.answer("application/json", json.dumps({"results": [found]}))

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        delta: dict[str, Any] = {"content": "A title"}
        if request.get("tools"):
            self.conversation[:] = request["messages"]
            delta = next_step([it for it in request["messages"] if it["role"] == "tool"])
        finish = "tool_calls" if "tool_calls" in delta else "stop"
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        self.answer("text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")

    def answer(self, kind: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


def next_step(results: list[Any]) -> dict[str, Any]:
    if len(results) == len(CALLS):
        return {"content": f"It is at {results[-1]['content']}"}
    name, arguments = CALLS[len(results)]
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": f"call_{len(results)}", "function": function}]}


def run(*command: str | Path, folder: Path, **variables: str) -> str:
    environment = {**os.environ, **variables}
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def services() -> Iterator[str]:
    with listening(Services) as address:
        yield address


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A copy of the example, with the client's package."""
    scratch, quietly = tmp_path_factory.mktemp("assistant"), ["--no-audit", "--no-fund"]
    built = shutil.ignore_patterns("node_modules", "dist", "package-lock.json")
    client = shutil.copytree(REPOSITORY / "sdk/js", scratch / "client", ignore=built)
    # Its linters and generators take minutes to install, and building needs none of them.
    package = json.loads((client / "package.json").read_text())
    needed = ["typescript", "@types/node", "@types/react"]
    package["devDependencies"] = {name: package["devDependencies"][name] for name in needed}
    (client / "package.json").write_text(json.dumps(package))
    run("npm", "install", "--ignore-scripts", "--prefer-offline", *quietly, folder=client)
    run("npm", "pack", "--pack-destination=..", folder=client)
    project: Path = shutil.copytree(EXAMPLE, scratch / "project")
    run("npm", "install", "--prefix=.", *quietly, *scratch.glob("*.tgz"), folder=project)
    return project


@pytest.fixture(scope="module")
def token(host: Host) -> str:
    return host.tenon("token", "create", "--role", "member").strip()


@pytest.fixture(scope="module")
def printed(host: Host, token: str, services: str, project: Path) -> str:
    """By the app, for one task."""
    plan = project / "tenon.toml"
    ours = re.sub(r"api\.openai\.com|searx\.example\.com", services, plan.read_text())
    plan.write_text(ours.replace("https://", "http://"))
    host.environment["MODEL_KEY"] = "a-key-for-the-stand-in"
    host.tenon("apply", "-f", str(plan))
    access = {"TENON_URL": host.url, "TENON_TOKEN": token}
    return run("node", "app.mjs", "Make a page about joints", folder=project, **access)


def test_the_example_grants_the_command_that_the_driver_asks_for() -> None:
    plan = tomllib.loads((EXAMPLE / "tenon.toml").read_text())
    manifest = tomllib.loads((REPOSITORY / "plugins/sandboxes/bubblewrap/plugin.toml").read_text())
    [granted] = plan["workspaces"]["default"]["plugins"]["bubblewrap"]["allow_commands"]
    asked = manifest["capabilities"]["process"]["commands"]["start"]
    assert granted.split() == ["start=", *asked.split()]


def test_an_agent_writes_a_page_serves_it_and_returns_a_screenshot(
    printed: str, project: Path
) -> None:
    results = [it["content"] for it in Services.conversation if it["role"] == "tool"]
    result_of = {name: result for (name, _), result in zip(CALLS, results, strict=True)}
    assert "A hole in wood" in result_of["web-search_query"]
    assert 'heading "Mortise"' in result_of["browser_navigate"]
    assert "data:image/png;base64," in json.dumps(Services.conversation)
    [picture] = project.glob("*.png")
    assert f"[saved {picture.name}]" in printed
    assert struct.unpack(">II", picture.read_bytes()[16:24]) == (1280, 800)


def test_its_link_serves_the_page_and_a_websocket(printed: str) -> None:
    [link] = map(urlsplit, re.findall(r"http://\w+\.localhost:\d+", printed))
    # Not every resolver knows the names under `localhost`.
    address, start = ("127.0.0.1", link.port), f"GET / HTTP/1.1\r\nHost: {link.netloc}\r\n"
    with socket.create_connection(address, 30) as plain, plain.makefile("rb") as reply:
        plain.sendall(f"{start}Connection: close\r\n\r\n".encode())
        assert b"<h1>Mortise</h1>" in reply.read()

    with socket.create_connection(address, 30) as upgraded, upgraded.makefile("rb") as reply:
        upgraded.sendall(
            f"{start}Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n".encode()
        )
        assert reply.readline().startswith(b"HTTP/1.1 101")
        assert b"s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" in b"".join(iter(reply.readline, b"\r\n"))
        upgraded.sendall(b"\x81\x85\0\0\0\0tenon")
        assert reply.read(7) == b"\x81\x05TENON"


def test_the_app_goes_on_in_a_thread(host: Host, token: str, printed: str, project: Path) -> None:
    [thread] = re.findall(r"\[thread (\S+)\]", printed)
    access = {"TENON_URL": host.url, "TENON_TOKEN": token, "TENON_THREAD": thread}
    assert "It is at" in run("node", "app.mjs", "Where is it?", folder=project, **access)
