"""MCP's lines, on the connection that `tenon mcp` opens to a host on another machine."""

import json
from typing import Any

from client import Client
from wire import Connection


class Stdio(Connection):
    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self.head("GET", "mcp/stdio", 0, Connection="upgrade", Upgrade="mcp-stdio")
        assert self.reply().status_code == 101
        self.lines = self.socket.makefile("rb")
        own = {"name": "limits", "version": "1"}
        params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": own}
        self.send(id="first", method="initialize", params=params)
        assert "result" in self.answer()
        self.send(method="notifications/initialized")

    def __exit__(self, *_: object) -> None:
        self.lines.close()
        self.socket.close()

    def send(self, **message: Any) -> None:
        self.socket.sendall(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def call(self, serial: int, tool: str, arguments: bytes, meta: bytes = b"{}") -> None:
        """The id comes last, as some clients have it."""
        params = b'{"name":"%s","arguments":%s,"_meta":%s}' % (tool.encode(), arguments, meta)
        line = b'{"jsonrpc":"2.0","method":"tools/call","params":%s,"id":%d}\n'
        self.socket.sendall(line % (params, serial))

    def cancel(self, serial: int) -> None:
        self.send(method="notifications/cancelled", params={"requestId": serial})

    def answer(self) -> Any:
        return json.loads(self.lines.readline())

    def assert_serves(self) -> None:
        self.send(id="ping", method="ping")
        assert self.answer() == {"jsonrpc": "2.0", "id": "ping", "result": {}}
