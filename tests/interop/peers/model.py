"""The real models of speech. Each is downloaded when it is first used."""

import threading
from functools import cache

from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from sound import Samples, as_frame, resample

from transcript import Whisper

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
# Without noise, a text sounds the same each time.
STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0)
speaking = threading.Lock()
whisper = cache(Whisper)


@cache
def piper() -> PiperVoice:
    weights, config = (hf_hub_download("rhasspy/piper-voices", VOICE + e) for e in ("", ".json"))
    return PiperVoice.load(weights, config)


def speak(text: str, rate: int) -> Samples:
    with speaking:
        chunks = list(piper().synthesize(text, STEADY))
    return resample((as_frame(each.audio_int16_array, each.sample_rate) for each in chunks), rate)


def hear(samples: Samples) -> str:
    return whisper().transcribe(samples)
