"""Piper asks, libopus carries the sound both ways, and Whisper checks what comes back."""

import random
from collections.abc import Callable, Iterator

import pytest
from frames import Frame, Kind

import upstream
from host import Host
from script import ANSWER, QUESTION, STORY
from turns import Conversation, utterance, words, words_in


@pytest.fixture
def talk(real_models: None, host: Host) -> Iterator[Conversation]:
    with host.device("helper") as peer:
        yield Conversation(peer)


def lossy(frames: list[Frame]) -> list[Frame]:
    """Drops 5%, and swaps as many with their neighbours."""
    chance, count = random.Random(1), round(len(frames) * 0.05)
    lost = set(chance.sample(range(len(frames)), count))
    kept = [frame for n, frame in enumerate(frames) if n not in lost]
    for n in chance.sample(range(0, len(kept) - 1, 2), count):
        kept[n], kept[n + 1] = kept[n + 1], kept[n]
    return kept


@pytest.mark.parametrize("network", [list, lossy], ids=["clean", "lossy"])
def test_a_spoken_question_gets_a_spoken_answer(
    talk: Conversation, network: Callable[[list[Frame]], list[Frame]]
) -> None:
    # The numbers wrap in the middle of the question.
    talk.say(network(utterance(QUESTION, first=2**32 - 60)))
    talk.wait_for_answers(1)

    [question] = talk.captions("user")
    assert words(question) == words(QUESTION)
    assert talk.captions("assistant") == [ANSWER]
    assert words_in(talk.played()) == words(ANSWER)
    assert talk.states()[-4:] == ["hearing", "thinking", "speaking", "idle"]
    assert talk.messages() == [("user", question), ("assistant", ANSWER)]


def test_speech_stops_the_answer_and_the_thread_keeps_its_beginning(talk: Conversation) -> None:
    request = utterance("Please tell me a story.")
    interruption = utterance(QUESTION, first=len(request))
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
    assert before[-1].number < hush["sequence"] <= after[0].number
    assert words_in(after) == words(ANSWER)

    _, (role, kept), (_, question), answer = talk.messages()
    assert (role, words(question), answer) == ("assistant", words(QUESTION), ("assistant", ANSWER))
    first_sentence = words(STORY.split(".")[0])
    assert words(kept) == words(STORY)[: len(words(kept))]
    assert len(first_sentence) <= len(words(kept)) < len(words(STORY))
    # The cut within a sentence is an estimate.
    heard = words_in(before)
    assert heard[: len(first_sentence)] == first_sentence
    assert abs(len(heard) - len(words(kept))) <= 3
    assert [each["content"] for each in upstream.chats[-1] if each["role"] == "assistant"] == [kept]
