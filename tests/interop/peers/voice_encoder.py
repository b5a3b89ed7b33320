"""The forward pass of Resemblyzer's GE2E speaker encoder in NumPy."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from checkpoint import read_weights
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sound import RATE, Samples

Array = NDArray[Any]
WHEEL = (
    "resemblyzer==0.1.4"
    " --hash=sha256:8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f"
)
LAYERS, SIZE, BANDS = 3, 256, 40
WINDOW, HOP = 400, 160
# The model was trained on stretches of this many windows, at -30 dBFS.
STRETCH, LEVEL = 160, 10 ** (-30 / 20)


def fetch_weights() -> dict[str, Array]:
    """From the wheel alone, since installing it would bring PyTorch and librosa."""
    with TemporaryDirectory() as folder:
        Path(folder, "wanted.txt").write_text(WHEEL)
        flags = "--quiet", "--no-deps", "--only-binary=:all:", "--requirement=wanted.txt"
        subprocess.run([sys.executable, "-m", "pip", "download", *flags], cwd=folder, check=True)
        [path] = Path(folder).glob("*.whl")
        with zipfile.ZipFile(path) as wheel:
            return read_weights(io.BytesIO(wheel.read("resemblyzer/pretrained.pt")))


def mel_filters() -> Array:
    """Slaney's: triangles of equal area, on a scale that is linear up to 15 mels, or 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    bins = np.fft.rfftfreq(WINDOW, 1 / RATE)
    triangles = sliding_window_view(edges, 3)
    return np.array([np.interp(bins, it, [0, 2 / (it[2] - it[0]), 0]) for it in triangles])


def without_silence(wave: Array) -> Array:
    """By loudness, where Resemblyzer has WebRTC's detector. Pauses of up to 180 ms stay."""
    blocks = np.pad(wave, (0, -len(wave) % 480)).reshape(-1, 480)
    levels = blocks.std(axis=1)
    return np.asarray(blocks[np.convolve(levels > levels.max() / 30, np.ones(7), "same") > 0].flat)


def sigmoid(x: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(x / 2))


def unit(x: Array) -> Array:
    return np.asarray(x / np.linalg.norm(x, axis=-1, keepdims=True))


class VoiceEncoder:
    def __init__(self) -> None:
        self.weights, self.filters = fetch_weights(), mel_filters()

    def embed(self, samples: Samples) -> Array:
        bands = self.spectrogram(without_silence(samples / 32768))
        length = min(STRETCH, len(bands))
        starts = np.linspace(0, len(bands) - length, 2 * len(bands) // length, dtype=int)
        x = np.stack([bands[start : start + length] for start in starts], axis=1)
        for layer in range(LAYERS):
            x = self.lstm(layer, x)
        raw = x[-1] @ self.weights["linear.weight"].T + self.weights["linear.bias"]
        return unit(unit(np.maximum(raw, 0)).mean(axis=0))

    def spectrogram(self, wave: Array) -> Array:
        """Of power, with no logarithm."""
        wave = wave * max(1, LEVEL / wave.std())
        windows = sliding_window_view(np.pad(wave, WINDOW // 2), WINDOW)[::HOP]
        power = np.abs(np.fft.rfft(windows * np.hanning(WINDOW + 1)[:-1])) ** 2
        return np.asarray(power @ self.filters.T, np.float32)

    def lstm(self, layer: int, x: Array) -> Array:
        """The axes are time, stretch and feature."""
        names = "weight_ih", "weight_hh", "bias_ih", "bias_hh"
        of_input, of_hidden, *biases = (self.weights[f"lstm.{name}_l{layer}"] for name in names)
        hidden = cell = np.zeros((x.shape[1], SIZE), np.float32)
        outputs = []
        for step in x @ of_input.T + sum(biases):
            admit, keep, news, show = np.split(step + hidden @ of_hidden.T, 4, axis=1)
            cell = sigmoid(keep) * cell + sigmoid(admit) * np.tanh(news)
            hidden = sigmoid(show) * np.tanh(cell)
            outputs.append(hidden)
        return np.stack(outputs)
