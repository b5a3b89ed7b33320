"""An MCP server with one tool, for the plugin `mcp` to ask."""

from collections.abc import Sequence
from typing import Any

from scripted import Answer, Request, Scripted, in_json

from client import fresh
from crowd import AN_HOUR

STATELESS, WITH_SESSIONS = "2026-07-28", "2025-11-25"


class McpServer(Scripted):
    def __init__(self) -> None:
        super().__init__(self.answer)
        self.revision, self.session = STATELESS, "a"
        self.tools: Sequence[Any] = [{"name": "a"}]
        self.result: Any = {"content": []}
        self.length = 0
        """What the answer to a call is padded to."""
        self.instead: dict[str, Answer | None] = {}
        """By the method, which is MCP's or else HTTP's."""

    def grant(self) -> dict[str, Any]:
        """Under which the tools are listed anew."""
        config = {"url": self.url, "revision": fresh()}
        return {"hosts": [self.address], "config": config, "timeout_ms": AN_HOUR}

    def count(self, method: str) -> int:
        return sum(it.json.get("method", it.method) == method for it in self.asked)

    def answer(self, request: Request) -> Answer | None:
        method = request.json.get("method", request.method)
        if method in self.instead:
            return self.instead[method]
        results = {
            "server/discover": {"supportedVersions": [self.revision]},
            "initialize": {"protocolVersion": self.revision},
            "tools/list": {"tools": self.tools},
            "tools/call": self.result,
        }
        if method not in results:
            return Answer(status=202)
        answer = in_json({"jsonrpc": "2.0", "id": request.json["id"], "result": results[method]})
        if method == "initialize":
            answer.headers["Mcp-Session-Id"] = self.session
        if method == "tools/call":
            answer.body = answer.body.ljust(self.length)
        return answer
