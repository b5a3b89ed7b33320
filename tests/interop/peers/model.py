"""The real models of speech. Each is downloaded when it is first used."""

import threading
from functools import cache

from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from sound import Samples, as_frame, resample
from voice_encoder import VoiceEncoder

from transcript import Whisper

LJSPEECH = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
JOHN = "en/en_US/john/medium/en_US-john-medium.onnx"
CORI = "en/en_GB/cori/high/en_GB-cori-high.onnx"
# Without noise, a text sounds the same each time.
STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0)
speaking = threading.Lock()
whisper = cache(Whisper)
voice_encoder = cache(VoiceEncoder)


@cache
def piper(voice: str) -> PiperVoice:
    weights, config = (hf_hub_download("rhasspy/piper-voices", voice + e) for e in ("", ".json"))
    return PiperVoice.load(weights, config)


def speak(text: str, rate: int, voice: str = LJSPEECH) -> Samples:
    with speaking:
        chunks = list(piper(voice).synthesize(text, STEADY))
    return resample((as_frame(each.audio_int16_array, each.sample_rate) for each in chunks), rate)


def hear(samples: Samples) -> str:
    return whisper().transcribe(samples)
