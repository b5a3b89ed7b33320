"""The service `voiceprint`, with a real speaker encoder, and Piper's voices as the people."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import on_webrtc
import pytest
import sound

import model
from host import Host
from script import QUESTION, words
from turns import Conversation, Speech

ENROLLED = {"Linda": model.LJSPEECH, "John": model.JOHN}
STRANGER = model.CORI
SAMPLES = (
    "The ferry leaves the harbour at nine, and it is never late.",
    "My brother keeps bees behind the old garage.",
    "We should paint the kitchen yellow before the guests arrive.",
)
OTHER_SENTENCES = (
    "Please turn off the lights in the living room.",
    "How long does it take to boil an egg?",
    "Remind me to call the dentist on Thursday morning.",
    "Play some quiet music.",
)


def record(folder: Path, voice: str, text: str) -> str:
    path = folder / f"{Path(voice).stem} {text}.wav"
    path.write_bytes(sound.write_wav(model.speak(text, sound.RATE, voice)))
    return str(path)


def identify(host: Host, recording: str) -> Any:
    return json.loads(host.tenon("voiceprint", "identify", recording, "--json"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("recordings")


@pytest.fixture(scope="module")
def samples(real_models: str, host: Host, folder: Path) -> dict[str, list[str]]:
    """Each person's recordings, and a service that is ready for them."""
    model.voice_encoder()
    host.add_model("voices", real_models)
    host.tenon("enable", "voiceprint", "--allow-model=voices", "--config=model=voices")
    return {name: [record(folder, it, text) for text in SAMPLES] for name, it in ENROLLED.items()}


@pytest.fixture(autouse=True)
def enrolled(host: Host, samples: dict[str, list[str]]) -> None:
    for name, recordings in samples.items():
        host.tenon("voiceprint", "enrol", name, *recordings, "--consent=Synthetic", "--devices")


@pytest.mark.parametrize("name", [*ENROLLED, None])
def test_other_sentences_get_their_speakers_name_or_none(
    host: Host, folder: Path, name: str | None
) -> None:
    voice = ENROLLED[name] if name else STRANGER
    found = [identify(host, record(folder, voice, text)) for text in OTHER_SENTENCES]
    print(name, [round(each["score"], 2) for each in found])
    assert [each["name"] for each in found] == [name] * len(OTHER_SENTENCES)


@pytest.mark.parametrize("name", ["John", None])
def test_a_live_turn_names_a_known_speaker(host: Host, real_models: str, name: str | None) -> None:
    voice = ENROLLED[name] if name else STRANGER
    speech = Speech("doorman", partial(model.speak, voice=voice), model.hear)
    host.add_agent(speech.agent, real_models, "--recogniser=voiceprint")
    with host.device(partial(on_webrtc.dial, track=True), speech.agent) as peer:
        talk = Conversation(peer, speech)
        talk.say(talk.utterance(QUESTION))
        talk.wait_for_answers(1)
        (_, message), _ = talk.messages()
    caption = peer.event("voice.caption")
    assert (caption.get("speaker"), words(caption["text"])) == (name, words(QUESTION))
    assert message == (f"[{name}] " if name else "") + caption["text"]


def test_an_erased_voice_is_a_strangers(host: Host, folder: Path) -> None:
    john, linda = (record(folder, ENROLLED[it], OTHER_SENTENCES[0]) for it in ("John", "Linda"))
    assert identify(host, john)["name"] == "John"
    host.tenon("voiceprint", "erase", "John")
    assert [identify(host, each)["name"] for each in (john, linda)] == [None, "Linda"]
    assert "John" not in host.tenon("voiceprint", "list")
