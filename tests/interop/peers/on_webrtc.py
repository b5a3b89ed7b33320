"""The peer protocol on aiortc, whose event loop has a thread of its own."""

import asyncio
import hashlib
import re
import threading
from collections import Counter
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar
from unittest import mock
from urllib.parse import urljoin

import sound
from aiortc import (
    MediaStreamTrack,
    RTCBundlePolicy,
    RTCConfiguration,
    RTCDataChannel,
    RTCIceServer,
    RTCIceTransportPolicy,
    RTCPeerConnection,
    RTCSessionDescription,
)
from aiortc.mediastreams import MediaStreamError
from av import AudioFrame, AudioResampler
from frames import Frame, Kind, encode
from microphone import Microphone
from peer import TIMEOUT
from plain_http import request

PATH = "/v1/workspaces/default/peers/webrtc"
RELIABLE, LOSSY = "tenon", "tenon-lossy"
# Frames that stay in aiortc's jitter buffer until later ones come.
HELD_BACK = 4
T = TypeVar("T")


def binding_of(offer: bytes, answer: bytes) -> str:
    return f"webrtc {hashlib.sha256(offer).hexdigest()} {hashlib.sha256(answer).hexdigest()}"


def candidates(sdp: bytes) -> set[tuple[str, int, str]]:
    """The address, the port and the type of each."""
    found = re.findall(r"a=candidate:(?:\S+ ){4}(\S+) (\d+) typ (\w+)", sdp.decode())
    return {(address, int(port), kind) for address, port, kind in found}


class Link:
    """What comes on a track is given as audio frames, of plain samples at `sound.RATE`."""

    def __init__(self, track: bool = False, relays: Sequence[RTCIceServer] = ()) -> None:
        self.microphone = Microphone() if track else None
        self.offer = self.answer = b""
        self.location = ""
        # By channel and kind.
        self.arrivals: Counter[tuple[str, int]] = Counter()
        # None is the end of the connection.
        self.inbox: SimpleQueue[bytes | None] = SimpleQueue()
        self.settled = threading.Event()
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        self.run(self.prepare(relays))

    @property
    def binding(self) -> str:
        return binding_of(self.offer, self.answer)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self.loop).result(TIMEOUT)

    async def prepare(self, relays: Sequence[RTCIceServer]) -> None:
        # Given None in place of an empty list, aiortc would ask a public STUN server.
        self.connection = RTCPeerConnection(
            RTCConfiguration(
                iceServers=list(relays),
                iceTransportPolicy=RTCIceTransportPolicy["RELAY" if relays else "ALL"],
                bundlePolicy=RTCBundlePolicy.MAX_BUNDLE,
            )
        )
        if self.microphone:
            self.connection.addTrack(self.microphone)
            self.connection.on("track", self.listen)
        self.channels = {
            RELIABLE: self.channel(RELIABLE),
            LOSSY: self.channel(LOSSY, ordered=False, maxRetransmits=0),
        }

        @self.connection.on("connectionstatechange")
        def notice_the_end() -> None:
            if self.connection.connectionState in ("failed", "closed"):
                self.end()

    def channel(self, label: str, **options: Any) -> RTCDataChannel:
        channel = self.connection.createDataChannel(label, **options)
        channel.on("close", self.end)

        @channel.on("open")
        def notice_the_opening() -> None:
            if self.is_open():
                self.settled.set()

        @channel.on("message")
        def take(message: bytes) -> None:
            self.arrivals[label, message[0]] += 1
            self.inbox.put(message)

        return channel

    async def listen(self, track: MediaStreamTrack) -> None:
        resampler = AudioResampler("s16", "mono", sound.RATE)
        with suppress(MediaStreamError):
            while isinstance(frame := await track.recv(), AudioFrame):
                for part in resampler.resample(frame):
                    self.inbox.put(encode(Frame(Kind.AUDIO, body=part.to_ndarray().tobytes())))

    def is_open(self) -> bool:
        return all(each.readyState == "open" for each in self.channels.values())

    def end(self) -> None:
        self.inbox.put(None)
        self.settled.set()

    def make_offer(self, address: str = "127.0.0.1") -> None:
        # Left alone, aiortc takes every address of the machine but loopback.
        with mock.patch("aioice.ice.get_host_addresses", return_value=[address]):
            self.run(self.connection.setLocalDescription())
        self.offer = self.connection.localDescription.sdp.encode()

    def post_offer(self, origin: str) -> None:
        with request("POST", origin + PATH, self.offer, content_type="application/sdp") as reply:
            self.answer = reply.read()
            assert reply.status == 201, self.answer
            self.location = urljoin(origin, reply.headers["Location"])
        answer = RTCSessionDescription(self.answer.decode(), "answer")
        self.run(self.connection.setRemoteDescription(answer))

    def send(self, message: bytes) -> None:
        self.send_on(LOSSY if message[0] in (Kind.NOTE, Kind.AUDIO) else RELIABLE, message)

    def send_on(self, label: str, message: bytes | str) -> None:
        def send_unless_closed() -> None:
            if self.channels[label].readyState == "open":
                self.channels[label].send(message)

        self.loop.call_soon_threadsafe(send_unless_closed)

    def receive(self, timeout: float) -> bytes:
        try:
            message = self.inbox.get(timeout=timeout)
        except Empty:
            raise TimeoutError("the host has sent nothing") from None
        if message is None:
            raise ConnectionError("the connection has ended")
        return message

    def close(self) -> None:
        self.run(self.connection.close())
        self.run(self.loop.shutdown_default_executor())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()


@contextmanager
def dial(
    origin: str,
    *,
    track: bool = False,
    relays: Sequence[RTCIceServer] = (),
    address: str = "127.0.0.1",
) -> Iterator[Link]:
    """From `address`, or with `relays` through those alone."""
    with closing(Link(track, relays)) as link:
        link.make_offer(address)
        link.post_offer(origin)
        link.settled.wait(TIMEOUT)
        assert link.is_open(), link.connection.connectionState
        yield link
