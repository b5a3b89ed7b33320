"""A server on loopback for the host to ask, whose answers are too long or never come."""

import gzip
import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, TypeVar
from urllib.parse import parse_qs

from components import component
from stated import MIB, TIB

BLANKS = b" " * MIB


class OnLoopback(ThreadingHTTPServer):
    request_queue_size = 4096

    def __init__(self, handler: type[BaseHTTPRequestHandler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"


class Upstream(OnLoopback):
    def __init__(self) -> None:
        super().__init__(Handler)


class Silent(OnLoopback):
    """Counts its connections, and leaves them to `held`, so that thousands need no threads."""

    def __init__(self, held: ExitStack) -> None:
        super().__init__(Handler)
        self.held, self.count = held, 0

    def process_request(self, request: Any, client_address: Any) -> None:
        self.held.enter_context(request)
        self.count += 1


Server = TypeVar("Server", bound=OnLoopback)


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
                case ["sound", length, *_]:
                    self.begin(200, {"Content-Type": "audio/pcm"})
                    self.wfile.write(bytes(int(length)))
                case ["refusing"]:
                    self.begin(401, {})
                case ["token", length]:
                    self.begin(200, {})
                    token = {"access_token": "some-token", "token_type": "Bearer", "expires_in": 0}
                    self.wfile.write(json.dumps(token).ljust(int(length)).encode())
                case ["v2", "tagged", "tags", query]:
                    self.begin(200, {})
                    last = int(parse_qs(query).get("last", ["0"])[0])
                    self.wfile.write(
                        json.dumps({"name": "tagged", "tags": [f"{last + 1}"]}).encode()
                    )
                case ["v2", "tagged", *_]:
                    self.begin(404, {})
                    self.wfile.write(b'{"errors": [{"code": "MANIFEST_UNKNOWN", "message": ""}]}')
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
def running(server: Server) -> Iterator[Server]:
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
