"""A page or a device, on a WebSocket, to which each call and reply fits one frame."""

import json
import struct
from contextlib import ExitStack
from typing import Any, Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from websockets.sync.client import connect

from client import Client, Reply, ok

CALL, REPLY, DATA, CREDIT, EVENT = 1, 2, 3, 5, 6
PIECE, WINDOW = 8192, 65_536


class Peer:
    def __init__(
        self, held: ExitStack, client: Client, source: str = "127.0.0.1", **hello: Any
    ) -> None:
        """With no `token` in `hello`, it is a device with a new key."""
        url = client.host.url.replace("http", "ws", 1) + client.path("peers/websocket")
        connecting = connect(url, proxy=None, source_address=(source, 0))
        self.socket, self.last_id = held.enter_context(connecting), -1
        nonce = json.loads(self.receive()[1])["nonce"]
        if "token" not in hello:
            key = Ed25519PrivateKey.generate()
            signed = key.sign(f"tenon-device-1\n{client.workspace}\n{nonce}\nwebsocket".encode())
            hello |= {"key": key.public_key().public_bytes_raw().hex(), "signature": signed.hex()}
        self.send(EVENT, 0, "hello", hello)
        self.greeting, body = self.receive()
        self.told = json.loads(body)

    @classmethod
    def offering_a_tool(cls, held: ExitStack, client: Client) -> Self:
        """A device, whose tool the administrator has as `device-lamp_a`."""
        token = ok(client.post("registrations", owner="administrator"))["token"]
        device = cls(held, client, registration=token, name="lamp")
        ok(device.call("tools.declare", tools=[{"name": "a", "description": "x"}]))
        digest = ok(client.get("devices/lamp"))["connection"]["digest"]
        ok(client.send("PATCH", "devices/lamp", {"accept": digest}))
        return device

    def send(self, kind: int, serial: int, head: str, body: Any) -> None:
        start = struct.pack(">BBIH", kind, kind != EVENT, serial, len(head))
        self.socket.send(start + head.encode() + json.dumps(body).encode())

    def send_long(self, kind: int, serial: int, head: str, body: bytes) -> None:
        """In many frames, for as long as the host gives credit."""
        self.socket.send(struct.pack(">BBIH", kind, 0, serial, len(head)) + head.encode())
        credit = WINDOW
        for start in range(0, len(body), PIECE):
            piece = body[start : start + PIECE]
            while credit < len(piece):
                frame = self.socket.recv(60)
                assert isinstance(frame, bytes)
                if frame[0] != CREDIT:
                    return
                credit += int.from_bytes(frame[6:10])
            credit -= len(piece)
            self.socket.send(struct.pack(">BBI", DATA, start + PIECE >= len(body), serial) + piece)

    def receive(self) -> tuple[str, bytes]:
        """The first line of the next frame's head, and its body."""
        while (frame := self.socket.recv(60))[0] == CREDIT:
            pass
        assert isinstance(frame, bytes)
        end = 8 + int.from_bytes(frame[6:8])
        return frame[8:end].decode().splitlines()[0], frame[end:]

    def call(self, head: str, **arguments: Any) -> Reply:
        self.last_id += 2
        self.send(CALL, self.last_id, head, arguments)
        status, body = self.receive()
        return Reply(int(status), content=body)
