"""Web servers on loopback."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


class Exchange(BaseHTTPRequestHandler):
    """One request, with the ways to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self) -> bytes:
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def answer(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self.begin(status, {**headers, "content-length": str(len(body))})
        self.wfile.write(body)

    def begin_stream(self) -> None:
        self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})

    def send_chunk(self, chunk: bytes) -> None:
        """An empty one ends the stream."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def hang_up(self) -> None:
        self.close_connection = True

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Says nothing: a failing test shows what matters."""


@contextmanager
def serving(respond: Callable[[Exchange], None]) -> Iterator[str]:
    """Gives its URL."""
    methods = ("GET", "POST", "PUT", "PATCH", "DELETE")
    handler = type("Bound", (Exchange,), {f"do_{it}": lambda self: respond(self) for it in methods})
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
