"""A transcriber that hears no words, a voice encoder, and a peer that talks to them."""

import base64
import io
import json
import struct
import wave
from contextlib import ExitStack

from peer import EVENT, Peer

from client import Client, ok
from handler import MockHandler
from upstream import OnLoopback

AUDIO = 8
RATE, FRAME = 8000, 100
"""Samples in a second, and milliseconds in a frame."""


class Speech(OnLoopback):
    def __init__(self) -> None:
        super().__init__(Handler)
        # Each in milliseconds.
        self.transcribed: list[float] = []
        self.encoded: list[float] = []


def length_of(body: bytes) -> float:
    """Of the WAV file in it."""
    with wave.open(io.BytesIO(body[body.index(b"RIFF") :])) as sound:
        return 1000 * int(sound.getnframes()) / RATE


def silence(milliseconds: int) -> str:
    """A WAV file, in base64."""
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(bytes(2 * RATE * milliseconds // 1000))
    return base64.b64encode(file.getvalue()).decode()


class Handler(MockHandler):
    server: Speech

    def do_POST(self) -> None:
        body = self.read_body()
        answer: dict[str, object] = {"text": ""}
        if self.path.endswith("embeddings"):
            [url] = json.loads(body)["input"]
            self.server.encoded.append(length_of(base64.b64decode(url.partition(",")[2])))
            answer = {"data": [{"index": 0, "embedding": [1.0, 0.0]}]}
        else:
            self.server.transcribed.append(length_of(body))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text := json.dumps(answer))))
        self.end_headers()
        self.wfile.write(text.encode())


class Talker(Peer):
    """It has begun to talk to the agent `a`."""

    def __init__(self, held: ExitStack, client: Client, **hello: str | None) -> None:
        super().__init__(held, client, "127.0.0.1", **hello)
        self.sequence = 0
        ok(self.call("voice.start", agent="a", codec="pcm", rate=RATE))

    def speak(self, milliseconds: int) -> None:
        self.send(EVENT, 0, "voice.press", {})
        for start in range(0, milliseconds, FRAME):
            sound = bytes(2 * RATE * min(FRAME, milliseconds - start) // 1000)
            self.socket.send(struct.pack(">BBI", AUDIO, 0, self.sequence) + sound)
            self.sequence += 1
        self.send(EVENT, 0, "voice.release", {})

    def until_idle(self) -> int:
        """Gives the milliseconds of sound that have come."""
        size = 0
        while True:
            frame = self.socket.recv(60)
            assert isinstance(frame, bytes)
            if frame[0] == AUDIO:
                size += len(frame) - 6
            elif b'"idle"' in frame:
                return size * 1000 // (2 * RATE)
