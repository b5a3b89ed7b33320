"""A device's side of a spoken conversation."""

import re
import time
from collections.abc import Iterable

import sound
from frames import Frame, Kind
from peer import Peer

import model


def words(text: str) -> list[str]:
    return re.findall(r"[a-z']+", text.lower())


def utterance(text: str, first: int = 0) -> list[Frame]:
    packets = sound.to_opus(sound.in_a_room(model.speak(text, sound.RATE)))
    return [Frame(Kind.AUDIO, (first + n) % 2**32, body=each) for n, each in enumerate(packets)]


def words_in(frames: Iterable[Frame]) -> list[str]:
    return words(model.hear(sound.from_opus(frame.body for frame in frames)))


class Conversation:
    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.thread = peer.ask("voice.start", {"detect": True})["thread"]

    def say(self, frames: Iterable[Frame]) -> None:
        """At a microphone's pace."""
        for frame in frames:
            self.peer.send(frame)
            time.sleep(sound.FRAME_SECONDS)

    def played(self) -> list[Frame]:
        assert not self.peer.events("voice.failed"), self.peer.events("voice.failed")
        return [frame for frame in self.peer.received if frame.kind == Kind.AUDIO]

    def states(self) -> list[str]:
        return [event["state"] for event in self.peer.events("voice.state")]

    def captions(self, role: str) -> list[str]:
        return [each["text"] for each in self.peer.events("voice.caption") if each["role"] == role]

    def wait_for_answers(self, count: int) -> None:
        self.peer.until(
            lambda: self.states().count("speaking") >= count and self.states()[-1] == "idle"
        )

    def messages(self) -> list[tuple[str, str]]:
        """Roles and texts, oldest first."""
        listed = self.peer.ask(f"GET threads/{self.thread}/messages")["messages"]
        return [(each["role"], "".join(part["text"] for part in each["parts"])) for each in listed]
