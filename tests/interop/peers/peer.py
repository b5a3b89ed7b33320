"""A client of docs/peer-protocol.md. It reads only while one of its methods waits."""

import itertools
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from frames import Frame, Kind, decode, encode

HOST_WINDOW = 65_536
# With the longest head, this still fits a frame.
PIECE = 12_000
TIMEOUT = 120


class Link(Protocol):
    """What carries the frames."""

    @property
    def binding(self) -> str: ...
    def send(self, message: bytes) -> None: ...
    def receive(self, timeout: float) -> bytes: ...


L = TypeVar("L", bound=Link)


def proof(key: Ed25519PrivateKey, workspace: str, nonce: str, binding: str) -> dict[str, str]:
    signature = key.sign(f"tenon-device-1\n{workspace}\n{nonce}\n{binding}".encode())
    return {"key": key.public_key().public_bytes_raw().hex(), "signature": signature.hex()}


@dataclass
class Call:
    credit: int = HOST_WINDOW
    status: int = 0
    fields: dict[str, str] = field(default_factory=dict)
    body: bytearray = field(default_factory=bytearray)
    over: bool = False


class Peer(Generic[L]):
    def __init__(self, link: L) -> None:
        self.link = link
        self.ids = itertools.count(1, 2)
        self.calls: dict[int, Call] = {}
        # Events and sound, in the order of their coming.
        self.received: list[Frame] = []
        self.largest = 0
        self.tools: dict[str, Callable[[Any], tuple[int, Any]]] = {}
        self.served: dict[int, Frame] = {}

    def send(self, frame: Frame) -> None:
        self.link.send(encode(frame))

    def emit(self, name: str, /, **data: Any) -> None:
        self.send(Frame(Kind.EVENT, line=name, body=json.dumps(data).encode()))

    def hello(self, key: Ed25519PrivateKey, **more: Any) -> None:
        nonce = self.event("challenge")["nonce"]
        self.emit("hello", **proof(key, "default", nonce, self.link.binding), **more)

    def events(self, name: str) -> list[Any]:
        return [json.loads(frame.body) for frame in self.received if frame.line == name]

    def event(self, name: str) -> Any:
        """The first of that name, once it has come."""
        self.until(lambda: self.events(name))
        return self.events(name)[0]

    def begin(self, method: str, body: bytes = b"", **fields: str) -> int:
        number = next(self.ids)
        call = self.calls[number] = Call()
        piece, body = body[:PIECE], body[PIECE:]
        self.send(Frame(Kind.CALL, number, not body, method, fields, piece))
        call.credit -= len(piece)
        while body:
            self.until(lambda: call.credit or call.over)
            if call.over:
                break
            size = min(PIECE, call.credit)
            piece, body = body[:size], body[size:]
            self.send(Frame(Kind.DATA, number, not body, body=piece))
            call.credit -= len(piece)
        return number

    def finish(self, number: int) -> Call:
        self.until(lambda: self.calls[number].over)
        return self.calls.pop(number)

    def cancel(self, number: int) -> None:
        del self.calls[number]
        self.send(Frame(Kind.CANCEL, number))

    def ask(self, method: str, arguments: Any = None) -> Any:
        """A call with JSON both ways. It must succeed."""
        body = b"" if arguments is None else json.dumps(arguments).encode()
        call = self.finish(self.begin(method, body))
        assert 200 <= call.status < 300, (call.status, call.body)
        return json.loads(call.body)

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert not self.events("goodbye"), self.events("goodbye")
            self.read(max(0, deadline - time.monotonic()))

    def read(self, timeout: float) -> None:
        message = self.link.receive(timeout)
        self.largest = max(self.largest, len(message))
        if not (frame := decode(message)):
            return
        if frame.kind in (Kind.EVENT, Kind.AUDIO):
            self.received.append(frame)
        elif frame.number % 2 == 0:
            self.serve(frame)
        elif call := self.calls.get(frame.number):
            self.advance(call, frame)

    def advance(self, call: Call, frame: Frame) -> None:
        if frame.kind == Kind.CREDIT:
            call.credit += int.from_bytes(frame.body)
            return
        assert frame.kind != Kind.CANCEL, "the reply has broken off"
        if frame.kind == Kind.REPLY:
            assert not call.status, "a second reply"
            call.status, call.fields = int(frame.line), frame.fields
        call.body += frame.body
        call.over = frame.last
        self.give_credit(frame)

    def serve(self, frame: Frame) -> None:
        """A tool's reply has to fit one frame."""
        if frame.kind == Kind.CALL:
            self.served[frame.number] = frame
        elif frame.kind == Kind.DATA:
            self.served[frame.number].body += frame.body
        else:
            return
        self.give_credit(frame)
        if frame.last:
            call = self.served.pop(frame.number)
            status, reply = self.tools[call.line.removeprefix("POST tools/")](json.loads(call.body))
            body = json.dumps(reply).encode()
            self.send(Frame(Kind.REPLY, frame.number, True, str(status), body=body))

    def give_credit(self, frame: Frame) -> None:
        if frame.body and not frame.last:
            self.send(Frame(Kind.CREDIT, frame.number, body=len(frame.body).to_bytes(4)))
