"""A device asks aloud, libopus carries the sound both ways, and the device checks what it hears."""

import random
from collections.abc import Iterator
from functools import partial
from typing import Any

import on_webrtc
import on_websocket
import pytest
from frames import Frame, Kind

import upstream
from host import Dial, Host
from script import ANSWER, QUESTION, REQUEST, STORY, words
from turns import SCRIPTED, Conversation, Speech


@pytest.fixture(params=["websocket", "track"])
def talk(request: pytest.FixtureRequest, speech: Speech, host: Host) -> Iterator[Conversation]:
    dial: Dial[Any] = on_websocket.dial
    if request.param == "track":
        dial = partial(on_webrtc.dial, track=True)
    with host.device(dial, speech.agent) as peer:
        yield Conversation(peer, speech)


def lossy(frames: list[Frame]) -> list[Frame]:
    """Drops 5%, and swaps as many with their neighbours."""
    chance, count = random.Random(1), round(len(frames) * 0.05)
    lost = set(chance.sample(range(len(frames)), count))
    kept = [frame for n, frame in enumerate(frames) if n not in lost]
    for n in chance.sample(range(0, len(kept) - 1, 2), count):
        kept[n], kept[n + 1] = kept[n + 1], kept[n]
    return kept


def test_a_spoken_question_gets_a_spoken_answer(talk: Conversation) -> None:
    talk.ask_the_question()


def test_lost_and_swapped_frames_are_made_up_for(speech: Speech, host: Host) -> None:
    with host.device(on_websocket.dial, speech.agent) as peer:
        talk = Conversation(peer, speech)
        talk.send(lossy(talk.frames_of(talk.utterance(QUESTION))))
        talk.expect_the_answer()


def test_without_a_track_sound_goes_on_the_lossy_channel(host: Host) -> None:
    with host.device(on_webrtc.dial) as peer:
        Conversation(peer, SCRIPTED).ask_the_question()
    assert {label for label, kind in peer.link.arrivals if kind == Kind.AUDIO} == {on_webrtc.LOSSY}


def test_speech_stops_the_answer_and_the_thread_keeps_its_beginning(talk: Conversation) -> None:
    request, interruption = talk.utterance(REQUEST), talk.utterance(QUESTION)
    talk.say(request)
    # The second sentence is about to play.
    talk.peer.until(lambda: len(talk.captions("assistant")) >= 2)
    talk.say(interruption)
    talk.wait_for_answers(2)

    [hush] = talk.peer.events("voice.hush")
    received = talk.peer.received
    cut = [frame.line for frame in received].index("voice.hush")
    before = [frame for frame in received[:cut] if frame.kind == Kind.AUDIO]
    after = [frame for frame in received[cut:] if frame.kind == Kind.AUDIO]
    if talk.microphone:
        # A device would drop what its jitter buffer holds, which aiortc has no way to do.
        del after[: on_webrtc.HELD_BACK]
    else:
        assert before[-1].number < hush["sequence"] <= after[0].number
    assert talk.words_in(after) == words(ANSWER)

    _, (role, kept), (_, question), answer = talk.messages()
    assert (role, words(question), answer) == ("assistant", words(QUESTION), ("assistant", ANSWER))
    first_sentence = words(STORY.split(".")[0])
    assert words(kept) == words(STORY)[: len(words(kept))]
    assert len(first_sentence) <= len(words(kept)) < len(words(STORY))
    # The cut within a sentence is an estimate.
    heard = talk.words_in(before)
    assert heard[: len(first_sentence)] == first_sentence
    assert abs(len(heard) - len(words(kept))) <= 3
    assert [each["content"] for each in upstream.chats[-1] if each["role"] == "assistant"] == [kept]
