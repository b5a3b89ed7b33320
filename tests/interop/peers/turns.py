"""A device's side of a spoken conversation."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import on_webrtc
import sound
import tones
from frames import Frame, Kind
from peer import Peer

import model
from script import ANSWER, QUESTION, words


@dataclass
class Speech:
    """How both ends speak and hear, and the agent that does so."""

    agent: str
    speak: Callable[[str, int], sound.Samples]
    hear: Callable[[sound.Samples], str]


SCRIPTED = Speech("helper", tones.speak, tones.hear)
REAL = Speech("talker", model.speak, model.hear)


def errors(heard: list[str], said: str) -> int:
    """Words that are wrong, missing or added."""
    edits = SequenceMatcher(a=heard, b=words(said)).get_opcodes()
    return sum(max(a2 - a1, b2 - b1) for kind, a1, a2, b1, b2 in edits if kind != "equal")


class Conversation:
    """Its sound is on the peer's track if there is one, and otherwise in audio frames."""

    def __init__(self, peer: Peer[Any], speech: Speech) -> None:
        self.peer, self.speech = peer, speech
        self.microphone = peer.link.microphone if isinstance(peer.link, on_webrtc.Link) else None
        # The numbers wrap in the middle of the first utterance.
        self.sequence = 2**32 - 60
        self.thread = peer.ask("voice.start", {"detect": True})["thread"]

    def utterance(self, text: str) -> sound.Samples:
        return sound.in_a_room(self.speech.speak(text, sound.RATE))

    def say(self, samples: sound.Samples) -> None:
        if self.microphone:
            self.microphone.pick_up(samples)
        else:
            self.send(self.frames_of(samples))

    def frames_of(self, samples: sound.Samples) -> list[Frame]:
        packets = list(enumerate(sound.to_opus(samples), self.sequence))
        self.sequence += len(packets)
        return [Frame(Kind.AUDIO, n % 2**32, body=each) for n, each in packets]

    def send(self, frames: Iterable[Frame]) -> None:
        """At a microphone's pace."""
        for frame in frames:
            self.peer.send(frame)
            time.sleep(sound.FRAME_SECONDS)

    def played(self) -> list[Frame]:
        return [frame for frame in self.peer.received if frame.kind == Kind.AUDIO]

    def words_in(self, frames: Iterable[Frame]) -> list[str]:
        bodies = [frame.body for frame in frames]
        if self.microphone:
            return words(self.speech.hear(np.frombuffer(b"".join(bodies), np.int16)))
        return words(self.speech.hear(sound.from_opus(bodies)))

    def states(self) -> list[str]:
        return [event["state"] for event in self.peer.events("voice.state")]

    def captions(self, role: str) -> list[str]:
        return [each["text"] for each in self.peer.events("voice.caption") if each["role"] == role]

    def wait_for_answers(self, count: int) -> None:
        self.peer.until(
            lambda: self.states().count("speaking") >= count and self.states()[-1] == "idle"
        )
        assert not self.peer.events("voice.failed"), self.peer.events("voice.failed")

    def messages(self) -> list[tuple[str, str]]:
        """Roles and texts, oldest first."""
        listed = self.peer.ask(f"GET threads/{self.thread}/messages")["messages"]
        return [(each["role"], "".join(part["text"] for part in each["parts"])) for each in listed]

    def ask_the_question(self, misheard: int = 0) -> None:
        self.say(self.utterance(QUESTION))
        self.expect_the_answer(misheard)

    def expect_the_answer(self, misheard: int = 0) -> None:
        """Each end may get that many words wrong."""
        self.wait_for_answers(1)
        [question] = self.captions("user")
        assert errors(words(question), QUESTION) <= misheard, question
        assert self.captions("assistant") == [ANSWER]
        assert self.states()[-4:] == ["hearing", "thinking", "speaking", "idle"]
        assert self.messages() == [("user", question), ("assistant", ANSWER)]
        heard = self.words_in(self.played())
        assert errors(heard, ANSWER) <= misheard, heard
