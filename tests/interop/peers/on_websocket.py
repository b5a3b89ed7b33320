"""The peer protocol's WebSocket."""

from collections.abc import Iterator
from contextlib import contextmanager

from websockets.sync import client


class Link:
    binding = "websocket"

    def __init__(self, socket: client.ClientConnection) -> None:
        self.socket = socket

    def send(self, message: bytes) -> None:
        self.socket.send(message)

    def receive(self, timeout: float) -> bytes:
        message = self.socket.recv(timeout)
        assert isinstance(message, bytes)
        return message


@contextmanager
def dial(origin: str) -> Iterator[Link]:
    url = f"{origin.replace('http', 'ws', 1)}/v1/workspaces/default/peers/websocket"
    with client.connect(url, proxy=None, max_queue=None, ping_interval=None) as socket:
        yield Link(socket)
