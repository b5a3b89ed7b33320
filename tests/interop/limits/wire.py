"""Requests that no HTTP library would send, or whose answers are read later."""

import json
import select
import socket
from http.client import HTTPResponse
from typing import Any, Self
from urllib.parse import urlsplit

from client import Client, Reply
from stated import KIB


def is_readable(connection: socket.socket) -> bool:
    # `select.select` takes no descriptor past 1,023.
    readable = select.poll()
    readable.register(connection, select.POLLIN)
    return bool(readable.poll(0))


class Connection:
    def __init__(self, client: Client) -> None:
        self.client, self.address = client, urlsplit(client.host.url)
        self.socket = socket.create_connection((self.address.hostname, self.address.port), 120)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def head(self, method: str, path: str, length: int | None, **headers: str) -> None:
        """With no `length`, the body is to come in chunks."""
        framing = {"Transfer-Encoding": "chunked"} if length is None else {"Content-Length": length}
        fields = {"Host": self.address.netloc, **self.client.headers(), **framing, **headers}
        lines = [f"{method} {self.client.path(path)} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in fields.items()]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode())

    def post(self, path: str, body: Any) -> Self:
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.head("POST", path, len(content))
        self.socket.sendall(content)
        return self

    def offer(self, piece: bytes, most: int) -> bool:
        """Repeats `piece`, and tells whether the host has answered within `most` bytes."""
        for _ in range(most // len(piece)):
            if self.has_answer():
                return True
            try:
                self.socket.sendall(piece)
            except ConnectionError:
                return True
        return False

    def offer_chunks(self, most: int) -> bool:
        return self.offer(b"%x\r\n%s\r\n" % (64 * KIB, b" " * 64 * KIB), most)

    def has_answer(self) -> bool:
        return is_readable(self.socket)

    def reply(self) -> Reply:
        with HTTPResponse(self.socket) as answer:
            answer.begin()
            return Reply(answer.status, headers=answer.getheaders(), content=answer.read())
