"""HTTP, in a form that lets a client leave at any point."""

import json
import socket
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection, HTTPResponse
from typing import Any

PATIENCE = 60


@dataclass(frozen=True)
class Client:
    """A path with no `/` at its start is within the workspace."""

    url: str
    token: str
    workspace: str = "default"
    headers: dict[str, str] = field(default_factory=dict)

    def adding(self, headers: dict[str, str]) -> "Client":
        return replace(self, headers=self.headers | headers)

    @contextmanager
    def begin(
        self, method: str, path: str, body: Any = None, *, unsent: int = 0
    ) -> Iterator[HTTPConnection]:
        """Sends a request but for its last `unsent` bytes, and hangs up at the end of the block."""
        headers = {"Authorization": f"Bearer {self.token}", **self.headers}
        if not isinstance(body, bytes):
            body = b"" if body is None else json.dumps(body).encode()
            headers["Content-Type"] = "application/json"
        headers["Content-Length"] = str(len(body))
        path = path if path.startswith("/") else f"/v1/workspaces/{self.workspace}/{path}"
        with closing(HTTPConnection(self.url.removeprefix("http://"), timeout=PATIENCE)) as line:
            line.request(method, path, body[: len(body) - unsent], headers)
            yield line

    @contextmanager
    def stream(self, method: str, path: str, body: Any = None) -> Iterator[HTTPResponse]:
        """The reply to a request that must succeed, with its body unread."""
        with self.begin(method, path, body) as line, line.getresponse() as reply:
            assert reply.status < 300, (method, path, reply.status, reply.read())
            yield reply

    def read(self, method: str, path: str, body: Any = None) -> bytes:
        with self.stream(method, path, body) as reply:
            return reply.read()

    def ask(self, method: str, path: str, body: Any = None) -> Any:
        return json.loads(self.read(method, path, body) or "null")

    def refusal(self, method: str, path: str, body: Any = None) -> tuple[int, str]:
        """The status of a request that must fail, and its error's reason or else its code."""
        with self.begin(method, path, body) as line, line.getresponse() as reply:
            answer = reply.read()
            assert reply.status >= 400, (method, path, answer)
            error = json.loads(answer)["error"]
            return reply.status, error.get("reason") or error["code"]

    def call(self, tool: str, /, **arguments: Any) -> Any:
        return self.ask("POST", f"tools/{tool}", arguments)["result"]


def events(reply: HTTPResponse) -> Iterator[Any]:
    """The JSON of each server-sent event, up to the end or to OpenAI's `[DONE]`."""
    keep_alives = 0
    for line in reply:
        # They would hold off the socket's timeout for ever.
        keep_alives += line.startswith(b":")
        assert keep_alives < 6, "nothing comes"
        if line.startswith(b"data: {"):
            yield json.loads(line[5:])


def reset_at_close(line: socket.socket) -> None:
    """As when a client's machine has restarted."""
    line.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def expect(actual: object, wanted: object) -> None:
    assert actual == wanted, f"{actual!r:.500} is not {wanted!r:.500}"
