"""The peer protocol on a WebSocket, for asyncio."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Self

from frames import Frame, Kind, decode, encode
from peer import HOST_WINDOW, PIECE
from replies import Refused
from waiting import TIMEOUT
from websockets import ConnectionClosed
from websockets.asyncio.client import ClientConnection, connect

# None stands for the end of the connection.
Frames = asyncio.Queue[Frame | None]


async def take(frames: Frames) -> Frame:
    if frame := await asyncio.wait_for(frames.get(), TIMEOUT):
        return frame
    raise ConnectionError("the connection has ended")


class Reply:
    """The host gets credit only for what is read, so one that is left unread stays in flight."""

    def __init__(self, connection: "Connection", head: Frame) -> None:
        self.connection, self.head = connection, head
        self.status, self.fields = int(head.line), head.fields

    async def chunks(self) -> AsyncIterator[bytes]:
        frame, number = self.head, self.head.number
        while True:
            assert frame.kind != Kind.CANCEL, "the reply has broken off"
            if frame.body:
                yield frame.body
            if frame.last:
                del self.connection.calls[number]
                return
            if frame.body:
                credit = len(frame.body).to_bytes(4)
                await self.connection.send(Frame(Kind.CREDIT, number, body=credit))
            frame = await take(self.connection.calls[number])

    async def read(self) -> bytes:
        return b"".join([chunk async for chunk in self.chunks()])


class Connection:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.ids = socket, itertools.count(1, 2)
        self.events: Frames = asyncio.Queue()
        self.calls: dict[int, Frames] = {}
        self.reader = asyncio.create_task(self.sort_frames())

    @classmethod
    async def open(cls, workspace: str) -> Self:
        url = f"{workspace.replace('http', 'ws', 1)}/peers/websocket"
        return cls(await connect(url, proxy=None, ping_interval=None, open_timeout=TIMEOUT))

    async def drop(self) -> None:
        """As a loss of power does, with no closing handshake."""
        self.socket.transport.abort()
        await self.reader

    async def sort_frames(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                frame = decode(await self.socket.recv(decode=False))
                if frame and frame.kind == Kind.EVENT:
                    self.events.put_nowait(frame)
                elif frame and frame.kind != Kind.CREDIT and frame.number in self.calls:
                    self.calls[frame.number].put_nowait(frame)
        for frames in (self.events, *self.calls.values()):
            frames.put_nowait(None)

    async def send(self, frame: Frame) -> None:
        await self.socket.send(encode(frame))

    async def emit(self, name: str, /, **data: Any) -> None:
        await self.send(Frame(Kind.EVENT, line=name, body=json.dumps(data).encode()))

    async def expect(self, name: str) -> Any:
        """The next event, which has to have that name."""
        frame = await take(self.events)
        if frame.line == "goodbye":
            raise Refused(frame.body)
        assert frame.line == name
        return json.loads(frame.body)

    async def request(self, method: str, body: bytes = b"", **fields: str) -> Reply:
        assert len(body) <= HOST_WINDOW, "this client does not wait for credit"
        number = next(self.ids)
        frames = self.calls[number] = Frames()
        await self.send(Frame(Kind.CALL, number, len(body) <= PIECE, method, fields, body[:PIECE]))
        while body := body[PIECE:]:
            await self.send(Frame(Kind.DATA, number, len(body) <= PIECE, body=body[:PIECE]))
        reply = Reply(self, await take(frames))
        if reply.status >= 400:
            raise Refused(await reply.read())
        return reply
