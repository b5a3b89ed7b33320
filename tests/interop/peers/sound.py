"""Samples of one channel, and libopus."""

import io
import wave
from collections.abc import Iterable

import av
import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.int16]
RATE = 16_000
FRAME_SECONDS = 0.02
ROOM_NOISE = 30


def as_frame(samples: Samples, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
    frame.sample_rate = rate
    return frame


def resample(frames: Iterable[av.AudioFrame], rate: int) -> Samples:
    resampler = av.AudioResampler("s16", "mono", rate)
    parts = [out.to_ndarray()[0] for frame in [*frames, None] for out in resampler.resample(frame)]
    return np.concatenate(parts).astype(np.int16)


def read_wav(data: bytes) -> Samples:
    with wave.open(io.BytesIO(data)) as wav:
        assert (wav.getnchannels(), wav.getsampwidth()) == (1, 2)
        samples = np.frombuffer(wav.readframes(wav.getnframes()), np.int16)
        return resample([as_frame(samples, wav.getframerate())], RATE)


def write_wav(samples: Samples, rate: int = RATE) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, rate, len(samples), "NONE", ""))
        wav.writeframes(samples.tobytes())
    return file.getvalue()


def in_a_room(speech: Samples) -> Samples:
    """With faint noise, which begins before it and outlasts the host's pause."""
    padded = np.pad(speech // 2, (RATE // 2, RATE * 3 // 2))
    return (padded + np.random.default_rng(0).normal(0, ROOM_NOISE, len(padded))).astype(np.int16)


def to_opus(samples: Samples) -> list[bytes]:
    """Packets of 20 ms."""
    encoder = av.CodecContext.create("libopus", "w")
    assert isinstance(encoder, av.AudioCodecContext)
    encoder.sample_rate, encoder.layout, encoder.format = RATE, "mono", "s16"
    encoder.bit_rate, encoder.options = 24_000, {"application": "voip"}
    return [bytes(each) for each in encoder.encode(as_frame(samples, RATE)) + encoder.encode(None)]


def from_opus(packets: Iterable[bytes]) -> Samples:
    decoder = av.CodecContext.create("libopus", "r")
    assert isinstance(decoder, av.AudioCodecContext)
    decoder.sample_rate, decoder.layout = 48_000, "mono"
    return resample((frame for each in packets for frame in decoder.decode(av.Packet(each))), RATE)
