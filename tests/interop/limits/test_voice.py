"""The limits of docs/voice.md and docs/voiceprint.md."""

import time
from collections.abc import Iterator
from contextlib import ExitStack

import pytest
from speech import FRAME, Speech, Talker, silence

import attempts as to
from client import Client, Reply, assert_refused, ok
from crowd import answered, begin
from host_process import eventually
from stated import Stated
from upstream import Silent, Upstream, running

LONGEST = Stated("voice.md | an utterance | 60 s")
SHORTEST = Stated("voice.md | an utterance | 100 ms")
FLOOD = Stated("voice.md | sound that comes in | two minutes in a minute")
TURNS = Stated("voice.md | turns and announcements that wait | 8")
FALLBACK = Stated("voice.md | an announcement; a fallback | 20 s")
PRINTS = Stated("voiceprint.md | prints | 16")
SAMPLE = Stated("voiceprint.md | a recording | 10 s")


@pytest.fixture
def speech(client: Client) -> Iterator[Speech]:
    """It is the model `m`."""
    with running(Speech()) as server:
        ok(to.model(client, "m", server.url))
        yield server


def give_voice(client: Client, **voice: str) -> None:
    ok(to.agent(client, "a", voice={"transcriber": "m", "speaker": "m", **voice}))


def enable_voiceprint(client: Client) -> None:
    ok(client.post("plugins/voiceprint", grant_requests=True, grant={"config": {"model": "m"}}))


def enrol(client: Client, name: str) -> Reply:
    path = "services/voiceprint/methods/enrol"
    return client.post(path, name=name, consent="yes", recordings=[silence(FRAME)])


@pytest.mark.parametrize(
    ("spoken", "heard"),
    [
        (SHORTEST.number - 1, []),
        (SHORTEST.number, [SHORTEST.number]),
        (1000 * LONGEST.number + FRAME, [1000 * LONGEST.number]),
    ],
)
def test_an_utterance_is_passed_over_or_cut(
    client: Client, held: ExitStack, speech: Speech, spoken: int, heard: list[int]
) -> None:
    give_voice(client)
    talker = Talker(held, client, token=client.token)
    talker.speak(spoken)
    talker.until_idle()
    assert speech.transcribed == heard


def test_a_flood_of_sound_is_dropped(client: Client, held: ExitStack, speech: Speech) -> None:
    give_voice(client)
    talker, began = Talker(held, client, token=client.token), time.monotonic()
    for _ in range(6):
        talker.speak(55_000)
        talker.until_idle()
    regained = 2000 * (time.monotonic() - began)
    assert 120_000 <= sum(speech.transcribed) <= 120_000 + regained, str(FLOOD)


def test_an_announcement_too_many_is_refused(
    client: Client, held: ExitStack, silent: Silent
) -> None:
    ok(to.model(client, "m", silent.url))
    give_voice(client)
    token = ok(client.post("registrations", agent="a", owner="administrator"))["token"]
    Talker(held, client, registration=token, name="lamp")
    waiting = begin(held, client, TURNS.number + 1, "tools/device-lamp_say", {"text": "x"})
    eventually(lambda: answered(waiting) and silent.count)
    [surplus] = answered(waiting)
    assert_refused(surplus.reply(), 503, "too much to say")


@pytest.mark.heavy
def test_a_long_fallback_is_cut(client: Client, held: ExitStack, upstream: Upstream) -> None:
    """It is played in real time. The transcriber fails, since it too answers with sound."""
    ok(to.model(client, "m", f"{upstream.url}/sound/{2 * 24_000 * (FALLBACK.number + 1)}"))
    give_voice(client, fallback="x")
    talker = Talker(held, client, token=client.token)

    def played() -> int | None:
        talker.speak(FRAME)
        # Until the fallback is made, there are beeps.
        return length if (length := talker.until_idle()) > 1000 else None

    assert eventually(played) == pytest.approx(1000 * FALLBACK.number, abs=FRAME)


@pytest.mark.usefixtures("speech")
def test_a_print_too_many_is_refused(client: Client) -> None:
    enable_voiceprint(client)
    for name in to.names(PRINTS.number):
        ok(enrol(client, name))
    assert_refused(enrol(client, "surplus"), 409, PRINTS.spelling)


def test_a_speaker_is_known_by_the_start_of_an_utterance(
    client: Client, held: ExitStack, speech: Speech
) -> None:
    enable_voiceprint(client)
    ok(enrol(client, "a"))
    give_voice(client, recogniser="voiceprint")
    talker = Talker(held, client, token=client.token)
    talker.speak(1000 * SAMPLE.number + FRAME)
    talker.until_idle()
    assert speech.encoded[1:] == [1000 * SAMPLE.number]
