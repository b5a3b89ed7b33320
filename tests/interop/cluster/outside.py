"""What the nodes reach, on one loopback server: a model, and books that count each entry.

A message `book NAME` has the model make three entries, one a step. One that begins with `hold` has
it say a word, wait until the test releases it, and say another.
"""

import json
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote

STEPS = 3
USAGE = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}
ENTRY = {"name": "entry", "in": "path", "required": True, "schema": {"type": "string"}}
BOOKS = {
    "openapi": "3.0.3",
    "servers": [{"url": "/books"}],
    # As a POST it is not idempotent, so the host must never repeat it.
    "paths": {"/{entry}": {"parameters": [ENTRY], "post": {"operationId": "add"}}},
}


class Outside(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.entries: list[str] = []
        self.keys: list[str] = []
        self.released: defaultdict[str, threading.Event] = defaultdict(threading.Event)

    def count(self, prefix: str) -> Counter[str]:
        return Counter(entry for entry in list(self.entries) if entry.startswith(prefix))

    @contextmanager
    def serving(self) -> Iterator["Outside"]:
        threading.Thread(target=self.serve_forever).start()
        try:
            yield self
        finally:
            self.shutdown()

    def deltas(self, messages: list[Any]) -> Iterator[Any]:
        turn = max(place for place, it in enumerate(messages) if it["role"] == "user")
        content, step = messages[turn]["content"], (len(messages) - turn + 1) // 2
        text = content if isinstance(content, str) else content[0]["text"]
        if text.startswith("hold"):
            yield {"content": "first "}
            self.released[text].wait(timeout=120)
            yield {"content": "second"}
        elif text.startswith("book ") and step <= STEPS:
            time.sleep(0.3)
            arguments = json.dumps({"entry": f"{text[5:]}-{step}"})
            call = {"index": 0, "id": f"call_{turn}_{step}", "type": "function"}
            yield {
                "tool_calls": [call | {"function": {"name": "books_add", "arguments": arguments}}]
            }
        else:
            yield {"content": "Done."}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Outside

    def do_GET(self) -> None:
        self.reply(BOOKS)

    def do_POST(self) -> None:
        body = self.body()
        if self.path.startswith("/books/"):
            self.server.entries.append(unquote(self.path.removeprefix("/books/")))
            self.reply({"booked": True})
            return
        self.server.keys.append(self.headers.get("Authorization", ""))
        request = json.loads(body)
        if request.get("stream"):
            self.stream(self.server.deltas(request["messages"]))
        else:
            message = {"role": "assistant", "content": "Done."}
            self.reply({"choices": [{"message": message, "finish_reason": "stop"}], "usage": USAGE})

    def body(self) -> bytes:
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        pieces = []
        while size := int(self.rfile.readline(), 16):
            pieces.append(self.rfile.read(size + 2)[:size])
        self.rfile.readline()
        return b"".join(pieces)

    def reply(self, value: Any) -> None:
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def stream(self, deltas: Iterator[Any]) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Connection", "close")
        self.end_headers()
        finish = "stop"
        for delta in deltas:
            finish = "tool_calls" if "tool_calls" in delta else finish
            self.event({"choices": [{"index": 0, "delta": delta}]})
        self.event(
            {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": USAGE}
        )
        self.wfile.write(b"data: [DONE]\n\n")

    def event(self, data: Any) -> None:
        self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    def handle(self) -> None:
        # A node that is killed leaves half a request, or stops reading.
        with suppress(ConnectionError, ValueError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Says nothing: a failing test shows what matters."""
