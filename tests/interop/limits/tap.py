"""Stands in a host's tunnel to its edge, and keeps back HTTP/2's credit for each stream."""

import socket
import threading
from collections import Counter
from contextlib import suppress
from typing import Any

from handler import MockHandler
from upstream import OnLoopback

DATA, WINDOW_UPDATE = 0, 8
PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"


class Tap(OnLoopback):
    def __init__(self, edge: str) -> None:
        super().__init__(MockHandler)
        self.edge = ("127.0.0.1", int(edge.partition(":")[2]))
        self.to_edge, self.to_host = Counter[int](), Counter[int]()

    def most(self) -> list[int]:
        """The bytes that the fullest stream has carried, each way."""
        return [max([0, *it.values()]) for it in [self.to_edge, self.to_host]]

    def finish_request(self, request: Any, client_address: Any) -> None:
        with socket.create_connection(self.edge) as edge:
            has_streams = b"connections" in request.recv(100, socket.MSG_PEEK).partition(b"\r")[0]
            up = (request, edge, self.to_edge if has_streams else None, b"")
            threading.Thread(target=carry, args=up, daemon=True).start()
            carry(edge, request, self.to_host if has_streams else None, PREFACE)


def carry(
    source: socket.socket, sink: socket.socket, sizes: Counter[int] | None, preface: bytes
) -> None:
    with suppress(OSError), source.makefile("rb") as reader:
        if sizes is None:
            while piece := reader.read1():
                sink.sendall(piece)
            return
        while line := reader.readline():
            sink.sendall(line)
            if line == b"\r\n":
                break
        sink.sendall(reader.read(len(preface)))
        while head := reader.read(9):
            body, stream = reader.read(int.from_bytes(head[:3])), int.from_bytes(head[5:])
            if head[3] == DATA:
                sizes[stream] += len(body)
            if head[3] != WINDOW_UPDATE or not stream:
                sink.sendall(head + body)
