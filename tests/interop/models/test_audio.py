"""Transcription and speech through the official Python client."""

import base64
import json

from host import client, plain

FILE = ("note.wav", bytes(range(256)) * 4)
HEARD = "1024 bytes of wav in de"
SOUND = b"coral says hello in wav" + bytes(range(256)) * 1024

transcribe = client.audio.transcriptions.create


def test_a_transcript() -> None:
    transcript = transcribe(model=plain(), file=FILE, language="de")
    assert transcript.text == HEARD
    assert transcript.usage
    assert transcript.usage.to_dict() == {"type": "duration", "seconds": 2}


def test_a_transcript_as_text_and_as_subtitles() -> None:
    text = transcribe(model=plain(), file=FILE, language="de", response_format="text")
    assert text.strip() == HEARD
    subtitles = transcribe(model=plain(), file=FILE, language="de", response_format="srt")
    assert subtitles.strip() == f"1\n00:00:00,000 --> 00:00:01,500\n{HEARD}"


def test_a_transcript_with_times() -> None:
    # The client's type for a segment demands Whisper's inner figures, which no other model has.
    lenient = client.with_options(_extra_kwargs={"_strict_response_validation": False})
    transcript = lenient.audio.transcriptions.create(
        model=plain(), file=FILE, language="de", response_format="verbose_json"
    )
    assert [(s.start, s.end, s.text) for s in transcript.segments or []] == [(0, 1.5, HEARD)]


def test_a_streamed_transcript() -> None:
    events = list(transcribe(model=plain(), file=FILE, language="de", stream=True))
    assert "".join(e.delta for e in events if e.type == "transcript.text.delta") == HEARD
    assert events[-1].type == "transcript.text.done"
    assert events[-1].text == HEARD


def test_speech() -> None:
    speech = client.audio.speech.create(
        model=plain(), voice="coral", input="hello", response_format="wav"
    )
    assert speech.content == SOUND
    assert speech.response.headers["content-type"] == "audio/wav"


def test_streamed_speech() -> None:
    with client.audio.speech.with_streaming_response.create(
        model=plain(), voice="coral", input="hello", response_format="wav"
    ) as speech:
        assert b"".join(speech.iter_bytes()) == SOUND


def test_speech_as_events() -> None:
    with client.audio.speech.with_streaming_response.create(
        model=plain(), voice="coral", input="hello", response_format="wav", stream_format="sse"
    ) as speech:
        lines = [line for line in speech.iter_lines() if line.startswith("data: {")]
    *deltas, done = (json.loads(line.removeprefix("data: ")) for line in lines)
    assert b"".join(base64.b64decode(delta["audio"]) for delta in deltas) == SOUND
    assert done["type"] == "speech.audio.done"
