"""A scripted model, and a page for plugins to fetch.

`say TEXT` has the model say that, and `use TOOL JSON` has it call a tool and then say the result.
At `ramble` it talks until the host hangs up.
"""

import json
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from typing import Any

from handler import MockHandler

USAGE = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}


class Vendor(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.connections: set[socket.socket] = set()
        self.answering: set[socket.socket] = set()

    @contextmanager
    def serving(self) -> Iterator["Vendor"]:
        threading.Thread(target=self.serve_forever).start()
        try:
            yield self
        finally:
            self.shutdown()
            self.server_close()

    def close_idle_connections(self) -> None:
        """The host would keep them for a minute. One that it has failed to cancel stays open."""
        for connection in self.connections - self.answering:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def deltas(message: Any) -> Iterator[Any]:
    content = message["content"]
    text = content if isinstance(content, str) else content[0]["text"]
    order, _, rest = text.partition(" ")
    if message["role"] == "tool":
        yield {"content": text}
    elif order == "use":
        name, _, arguments = rest.partition(" ")
        function = {"name": name, "arguments": arguments}
        yield {"tool_calls": [{"index": 0, "id": "one", "type": "function", "function": function}]}
    elif order == "say":
        yield from ({"content": rest[at : at + 8]} for at in range(0, len(rest), 8))
    else:
        while True:
            yield {"content": "and on "}
            time.sleep(0.05)


class Handler(MockHandler):
    server: Vendor

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            # A request that is cancelled on its way leaves half a body.
            with suppress(ValueError):
                super().handle()
        finally:
            self.server.connections.discard(self.connection)
            self.server.answering.discard(self.connection)

    def do_GET(self) -> None:
        """Gives the path back. `/endless` gives it again and again."""
        with self.reply("text/plain"):
            self.write(self.path)
            while self.path == "/endless":
                time.sleep(0.05)
                self.write(self.path)

    def do_POST(self) -> None:
        message, finish = json.loads(self.read_body())["messages"][-1], "stop"
        with self.reply("text/event-stream"):
            for delta in deltas(message):
                finish = "tool_calls" if "tool_calls" in delta else finish
                self.write(f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta}]})}\n\n")
            last = {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": USAGE}
            self.write(f"data: {json.dumps(last)}\n\ndata: [DONE]\n\n")

    @contextmanager
    def reply(self, kind: str) -> Iterator[None]:
        self.server.answering.add(self.connection)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        yield
        self.write("")
        self.server.answering.discard(self.connection)

    def write(self, text: str) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))
