"""A track that flows all the time, as a real microphone's does. aiortc sends it as stereo Opus."""

import asyncio
import time
from collections import deque
from fractions import Fraction

import av
import numpy as np
import sound
from aiortc import MediaStreamTrack

RATE = 48_000
SIZE = round(RATE * sound.FRAME_SECONDS)


class Microphone(MediaStreamTrack):
    kind = "audio"

    def __init__(self) -> None:
        super().__init__()
        self.waiting: deque[sound.Samples] = deque()
        self.chance = np.random.default_rng(0)
        self.position = 0
        self.due = 0.0

    def pick_up(self, samples: sound.Samples) -> None:
        """It returns at once, and the sound leaves at its own pace."""
        fine = sound.resample([sound.as_frame(samples, sound.RATE)], RATE)
        self.waiting.extend(np.pad(fine, (0, -len(fine) % SIZE)).reshape(-1, SIZE))

    async def recv(self) -> av.AudioFrame:
        self.due = max(self.due + sound.FRAME_SECONDS, time.monotonic())
        await asyncio.sleep(self.due - time.monotonic())
        room = self.chance.normal(0, sound.ROOM_NOISE, SIZE).astype(np.int16)
        frame = sound.as_frame(self.waiting.popleft() if self.waiting else room, RATE)
        frame.pts, frame.time_base = self.position, Fraction(1, RATE)
        self.position += SIZE
        return frame
