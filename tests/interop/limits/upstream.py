"""A server on loopback for the host to ask, whose answers are too long or never come."""

import gzip
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from components import component
from stated import MIB, TIB

BLANKS = b" " * MIB


class Upstream(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"


class Handler(BaseHTTPRequestHandler):
    """The first part of the path picks the answer, which ends when the connection does."""

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            match self.path.split("/")[1:]:
                case ["endless", *_]:
                    self.repeat(BLANKS, {}, first=b'{"text":"')
                case ["bomb", *_]:
                    self.repeat(gzip.compress(BLANKS * 16), {"Content-Encoding": "gzip"})
                case ["huge", *_]:
                    self.begin(200, {"Content-Length": str(TIB)})
                    self.rfile.read()
                case ["silent", *_]:
                    self.rfile.read()
                case ["redirect", left] if int(left):
                    self.begin(302, {"Location": f"/redirect/{int(left) - 1}"})
                case _:
                    self.begin(200, {})
                    self.wfile.write(component())

    do_POST = do_GET

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def repeat(self, piece: bytes, headers: dict[str, str], first: bytes = b"") -> None:
        self.begin(200, headers)
        self.wfile.write(first)
        while True:
            self.wfile.write(piece)

    def log_message(self, format: str, *args: Any) -> None:
        """Says nothing: a failing test shows what matters."""


@contextmanager
def running() -> Iterator[Upstream]:
    with Upstream() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
