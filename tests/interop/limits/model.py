"""A model in OpenAI's chat dialect, which gives the replies that a test has lined up."""

import json
from typing import Any

from handler import MockHandler
from upstream import OnLoopback


class Model(OnLoopback):
    def __init__(self) -> None:
        super().__init__(Handler)
        self.asked: list[Any] = []
        self.replies: list[dict[str, Any]] = []

    def will_call(self, tool: str, times: int = 1, /, **arguments: Any) -> None:
        function = {"name": tool, "arguments": json.dumps(arguments)}
        calls = [
            {"index": n, "id": f"c{len(self.replies)}-{n}", "function": function}
            for n in range(times)
        ]
        self.replies.append({"tool_calls": calls})


class Handler(MockHandler):
    server: Model

    def do_POST(self) -> None:
        self.server.asked.append(json.loads(self.read_body()))
        delta = self.server.replies.pop(0) if self.server.replies else {"content": "done"}
        finish = "tool_calls" if "tool_calls" in delta else "stop"
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        body = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
