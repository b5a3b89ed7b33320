"""The frames of docs/peer-protocol.md."""

import struct
from dataclasses import dataclass, field
from enum import IntEnum

PREFIX = struct.Struct(">BBI")


class Kind(IntEnum):
    CALL = 1
    REPLY = 2
    DATA = 3
    CANCEL = 4
    CREDIT = 5
    EVENT = 6
    NOTE = 7
    AUDIO = 8


KNOWN = set(Kind)
HEADED = {Kind.CALL, Kind.REPLY, Kind.EVENT, Kind.NOTE}


@dataclass
class Frame:
    kind: Kind
    number: int = 0
    last: bool = False
    line: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    body: bytes = b""


def encode(frame: Frame) -> bytes:
    prefix = PREFIX.pack(frame.kind, frame.last, frame.number)
    if frame.kind not in HEADED:
        return prefix + frame.body
    lines = [frame.line, *(f"{name}: {value}" for name, value in frame.fields.items())]
    head = "\n".join(lines).encode()
    return prefix + len(head).to_bytes(2) + head + frame.body


def decode(message: bytes) -> Frame | None:
    """Gives None for an unknown kind, and raises ValueError for a malformed frame."""
    if len(message) < PREFIX.size:
        raise ValueError("malformed: no whole prefix")
    kind, flags, number = PREFIX.unpack_from(message)
    if kind not in KNOWN:
        return None
    frame = Frame(Kind(kind), number, bool(flags & 1), body=message[PREFIX.size :])
    if kind == Kind.CREDIT and len(frame.body) != 4:
        raise ValueError("malformed: a credit has 4 bytes")
    if kind in HEADED:
        end = 2 + int.from_bytes(frame.body[:2])
        if not 2 < end <= len(frame.body):
            raise ValueError("malformed: no whole head")
        frame.line, frame.fields = parse_head(frame.body[2:end].decode())
        frame.body = frame.body[end:]
    return frame


def parse_head(head: str) -> tuple[str, dict[str, str]]:
    line, *rest = (line.strip() for line in head.split("\n"))
    pairs = (each.split(":", 1) for each in rest if each)
    return line, {name.strip().lower(): value.strip() for name, value in pairs}
