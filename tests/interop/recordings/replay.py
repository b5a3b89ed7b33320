"""A vendor on loopback that gives recorded replies and keeps the requests."""

import json
from dataclasses import dataclass
from email.message import Message
from http.server import ThreadingHTTPServer
from typing import Any

from handler import MockHandler
from recordings import Exchange


@dataclass(frozen=True)
class Request:
    path: str
    headers: Message
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Replay(ThreadingHTTPServer):
    exchange: Exchange
    bytewise: bool
    requests: list[Request]

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"

    def play(self, exchange: Exchange, *, bytewise: bool) -> None:
        self.exchange, self.bytewise, self.requests = exchange, bytewise, []


class Handler(MockHandler):
    server: Replay

    def do_POST(self) -> None:
        self.server.requests.append(Request(self.path, self.headers, self.read_body()))
        exchange = self.server.exchange
        body = exchange.body.encode()
        self.send_response(exchange.status)
        for name, value in exchange.headers.items():
            self.send_header(name, value)
        if self.server.bytewise:
            # TCP may join writes, but each chunk reaches an HTTP client as a piece of its own.
            self.send_header("Transfer-Encoding", "chunked")
            writes = [b"1\r\n%c\r\n" % byte for byte in body] + [b"0\r\n\r\n"]
        else:
            self.send_header("Content-Length", str(len(body)))
            writes = [body]
        self.end_headers()
        for write in writes:
            self.wfile.write(write)
