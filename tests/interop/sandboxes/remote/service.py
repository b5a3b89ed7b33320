"""Serves operations, and notes each request that their description does not allow."""

import json
import re
import socketserver
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from remote.machine import Machine

KEY = "key-of-the-mock"


class RefusalError(Exception):
    """An answer that the description provides for, and so no fault of the driver."""

    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


def check(value: Any, shape: Any, where: str) -> None:
    """A shape is a type, a set of values, `[shape]`, `{str: shape}` or fields (! is required)."""
    if isinstance(shape, set):
        assert value in shape, f"{where} is {value!r}"
        return
    kind: Any = shape if isinstance(shape, type) else type(shape)
    assert value.__class__ == kind, f"{where} is no {kind.__name__}"
    if isinstance(shape, list):
        for item in value:
            check(item, shape[0], f"{where}[]")
    elif isinstance(shape, dict):
        for name in shape:
            assert name is str or name[-1] != "!" or name[:-1] in value, f"{where} lacks {name}"
        for name, item in value.items():
            inner = shape.get(name) or shape.get(f"{name}!") or shape.get(str)
            assert inner, f"{where} has the unknown {name}"
            check(item, inner, f"{where}.{name}")


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    query: dict[str, str]
    body: Any

    def answer(self, status: int, value: Any = None) -> None:
        body = b"" if value is None else json.dumps(value).encode()
        self.begin(status, {"Content-Type": "application/json", "Content-Length": str(len(body))})
        self.wfile.write(body)

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {"Connection": "close", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = True

    def log_message(self, format: str, *args: Any) -> None:
        pass


@dataclass
class Operation:
    method: str
    path: str
    run: Callable[..., None]
    query: dict[str, Any] = field(default_factory=dict)
    # `bytes` is for one that is not JSON.
    body: Any = None


class Service:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.machines: dict[str, Machine] = {}
        self.orders: list[Any] = []
        self.faults: list[str] = []
        # Makes each sandbox, and then fails to say so.
        self.loses_answers = False

    def operations(self) -> list[Operation]:
        raise NotImplementedError

    def flags(self) -> list[str]:
        """Those that point every address of the driver here."""
        return ["--config", f"url={self.url}", "--config", f"sandbox_url={self.url}"]

    def listen(self, handler: type[Request]) -> socketserver.TCPServer:
        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler, False)
        server.daemon_threads = True
        return server

    def __enter__(self) -> Self:
        serve = {
            f"do_{it}": lambda request: self._serve(request) for it in ("GET", "POST", "DELETE")
        }
        self._server = self.listen(type("Handler", (Request,), serve))
        self._server.request_queue_size = 64
        self._server.server_bind()
        self._server.server_activate()
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,)).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        for name in list(self.machines):
            self.remove(name)

    def add(self, name: str, order: Any) -> Machine:
        self.orders.append(order)
        machine = self.machines[name] = Machine(self.folder / name)
        if self.loses_answers:
            raise RefusalError(500, "the answer is lost")
        return machine

    def find(self, name: str) -> Machine:
        if name not in self.machines:
            raise RefusalError(404, f"there is no {name}")
        return self.machines[name]

    def remove(self, name: str) -> None:
        self.find(name).stop()
        del self.machines[name]

    def _serve(self, request: Request) -> None:
        try:
            self._dispatch(request)
        except RefusalError as refusal:
            request.answer(refusal.status, {"message": refusal.message})
        except ConnectionError:
            request.close_connection = True
        except (AssertionError, LookupError, OSError, ValueError) as fault:
            self.faults.append(f"{request.requestline}: {traceback.format_exc()}")
            request.answer(400, {"message": str(fault)})

    def _dispatch(self, request: Request) -> None:
        url, length = urlsplit(request.path), int(request.headers.get("Content-Length", 0))
        request.query, request.body = dict(parse_qsl(url.query)), request.rfile.read(length)
        if len(request.body) < length:
            raise ConnectionError
        for operation in self.operations():
            found = re.fullmatch(re.sub(r"\{\w+\}", "([^/]+)", operation.path), url.path)
            if found and operation.method == request.command:
                check(request.query, operation.query, "the query")
                if operation.body is None:
                    assert not request.body, "it takes no body"
                elif operation.body is not bytes:
                    assert request.headers["Content-Type"] == "application/json"
                    request.body = json.loads(request.body)
                    check(request.body, operation.body, "the body")
                operation.run(request, *found.groups())
                return
        raise AssertionError("there is no such operation")
