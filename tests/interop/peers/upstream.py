"""The host's models in OpenAI's dialect, on loopback."""

import base64
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sound
import tones
from speech_server import SPEECH_RATE, Reply, SpeechHandler

import model
import script
from handler import listening

# The messages of each request to the chat model.
chats: list[list[Any]] = []


class Scripted(SpeechHandler):
    def routes(self) -> dict[str, Callable[[bytes], Reply]]:
        return {**super().routes(), "/v1/chat/completions": self.chat}

    def hear(self, samples: sound.Samples) -> str:
        return tones.hear(samples)

    def speak(self, text: str) -> sound.Samples:
        return tones.speak(text, SPEECH_RATE)

    def chat(self, body: bytes) -> Reply:
        chats.append(messages := json.loads(body)["messages"])
        delta = script.reply(messages)
        reason = "tool_calls" if "tool_calls" in delta else "stop"
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        return "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()


class Real(SpeechHandler):
    def routes(self) -> dict[str, Callable[[bytes], Reply]]:
        return {**super().routes(), "/v1/embeddings": self.embeddings}

    def embeddings(self, body: bytes) -> Reply:
        vectors = map(self.embed, json.loads(body)["input"])
        data = [{"index": n, "embedding": each} for n, each in enumerate(vectors)]
        return "application/json", json.dumps({"data": data}).encode()

    def embed(self, url: str) -> Any:
        wav = base64.b64decode(url.removeprefix("data:audio/wav;base64,"), validate=True)
        return model.voice_encoder().embed(sound.read_wav(wav)).tolist()


@contextmanager
def serving(models: type[SpeechHandler]) -> Iterator[str]:
    """Gives the base URL."""
    with listening(models) as address:
        yield f"http://{address}/v1"
