"""A page or a device, on a WebSocket, whose calls and replies each fit one frame."""

import json
import struct
from contextlib import ExitStack
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from websockets.sync.client import connect

from client import Client, Reply

CALL, EVENT = 1, 6


class Peer:
    def __init__(self, held: ExitStack, client: Client, **hello: Any) -> None:
        """With no `token` in `hello`, it is a device with a new key."""
        url = client.host.url.replace("http", "ws", 1) + client.path("peers/websocket")
        self.socket, self.last_id = held.enter_context(connect(url, proxy=None)), -1
        nonce = json.loads(self.receive()[1])["nonce"]
        if "token" not in hello:
            key = Ed25519PrivateKey.generate()
            signed = key.sign(f"tenon-device-1\n{client.workspace}\n{nonce}\nwebsocket".encode())
            hello |= {"key": key.public_key().public_bytes_raw().hex(), "signature": signed.hex()}
        self.send(EVENT, 0, "hello", hello)
        self.greeting, body = self.receive()
        self.told = json.loads(body)

    def send(self, kind: int, serial: int, head: str, body: Any) -> None:
        start = struct.pack(">BBIH", kind, kind != EVENT, serial, len(head))
        self.socket.send(start + head.encode() + json.dumps(body).encode())

    def receive(self) -> tuple[str, bytes]:
        """The first line of the next frame's head, and its body."""
        frame = self.socket.recv(60)
        assert isinstance(frame, bytes)
        end = 8 + int.from_bytes(frame[6:8])
        return frame[8:end].decode().splitlines()[0], frame[end:]

    def call(self, head: str, **arguments: Any) -> Reply:
        self.last_id += 2
        self.send(CALL, self.last_id, head, arguments)
        status, body = self.receive()
        return Reply(int(status), content=body)
