"""A server on loopback whose answers a test writes."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from handler import MockHandler
from upstream import OnLoopback


@dataclass
class Request:
    method: str
    path: str
    json: Any


@dataclass
class Answer:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    stalls: bool = False
    """It promises one more byte, which never comes."""


def in_json(value: Any) -> Answer:
    return Answer(json.dumps(value).encode())


class Scripted(OnLoopback):
    """It is silent where the script gives no answer."""

    def __init__(self, script: Callable[[Request], Answer | None]) -> None:
        super().__init__(Handler)
        self.script = script
        self.asked: list[Request] = []


class Handler(MockHandler):
    server: Scripted

    def do_GET(self) -> None:
        request = Request(self.command, self.path, json.loads(self.read_body() or "{}"))
        self.server.asked.append(request)
        if answer := self.server.script(request):
            self.send_response(answer.status)
            length = str(len(answer.body) + answer.stalls)
            usual = {"Content-Type": "application/json", "Content-Length": length}
            for name, value in (usual | answer.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.body)
        if not answer or answer.stalls:
            self.rfile.read()

    do_POST = do_DELETE = do_GET
