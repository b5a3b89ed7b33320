"""Scripted speech: each word of the script is a tone with a pitch of its own."""

import itertools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sound import RATE, Samples

from script import ANSWER, QUESTION, REQUEST, STORY, UNCLEAR, words

VOCABULARY = sorted(set(words(f"{QUESTION} {ANSWER} {REQUEST} {STORY} {UNCLEAR}")))
# In hertz.
PITCHES = 300 + 50 * np.arange(len(VOCABULARY))
LOUDNESS = 12_000
WINDOW, HOP = 640, 160
# Fewer windows than this are the seam between two words, or a lost packet.
SHORTEST_WORD = 5


def speak(text: str, rate: int) -> Samples:
    return np.concatenate([tone(word, rate) for word in words(text)])


def tone(word: str, rate: int) -> Samples:
    times = np.arange(round(rate * (0.12 + 0.03 * len(word)))) / rate
    wave = LOUDNESS * np.sin(2 * np.pi * PITCHES[VOCABULARY.index(word)] * times)
    return np.pad(wave, (0, rate // 25)).astype(np.int16)


def hear(samples: Samples) -> str:
    windows = sliding_window_view(samples.astype(float), WINDOW)[::HOP]
    loud = windows[windows.std(axis=1) > LOUDNESS / 20] * np.hanning(WINDOW)
    waves = np.exp(2j * np.pi * np.outer(np.arange(WINDOW) / RATE, PITCHES))
    strongest = np.abs(loud @ waves).argmax(axis=1)
    held = (n for n, run in itertools.groupby(strongest) if len(list(run)) >= SHORTEST_WORD)
    return " ".join(VOCABULARY[n] for n, _ in itertools.groupby(held))
