"""Whisper's forward pass in NumPy, which spares the suite PyTorch. English, greedy, up to 30 s."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from safetensors.numpy import load_file
from sound import RATE, Samples
from tokenizers import Tokenizer

Array = NDArray[Any]
LAYERS, HEADS, HEAD_SIZE = 4, 6, 64
WINDOW, HOP = 400, 160
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
MOST_TOKENS = 80


def gelu(x: Array) -> Array:
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x))))


def by_head(x: Array) -> Array:
    return x.reshape(len(x), HEADS, HEAD_SIZE).swapaxes(0, 1)


class Whisper:
    def __init__(self) -> None:
        fetch = partial(hf_hub_download, "openai/whisper-tiny")
        weights = load_file(fetch("model.safetensors"))
        self.weights = {name.removeprefix("model."): each for name, each in weights.items()}
        self.tokenizer = Tokenizer.from_file(fetch("tokenizer.json"))
        self.ids: dict[str, int] = self.tokenizer.get_vocab()
        features = json.loads(Path(fetch("preprocessor_config.json")).read_text())
        self.filters = np.array(features["mel_filters"])

    def transcribe(self, samples: Samples) -> str:
        heard = self.encode(self.spectrogram(samples))
        memory = [self.keyed(f"decoder.layers.{n}.encoder_attn", heard) for n in range(LAYERS)]
        tokens, end = [self.ids[token] for token in PROMPT], self.ids["<|endoftext|>"]
        while tokens[-1] != end and len(tokens) < MOST_TOKENS:
            # The tokens past the end's are not text.
            tokens.append(int(self.next_scores(tokens, memory)[: end + 1].argmax()))
        return str(self.tokenizer.decode(tokens)).strip()

    def spectrogram(self, samples: Samples) -> Array:
        padded = np.pad(samples / 32768, (0, 30 * RATE - len(samples)))
        windows = sliding_window_view(np.pad(padded, WINDOW // 2, "reflect"), WINDOW)[:-1:HOP]
        power = np.abs(np.fft.rfft(windows * np.hanning(WINDOW + 1)[:-1])) ** 2
        levels = np.log10(np.maximum(power @ self.filters.T, 1e-10))
        return np.asarray((np.maximum(levels, levels.max() - 8) + 4) / 4, np.float32)

    def encode(self, x: Array) -> Array:
        for name, stride in ("encoder.conv1", 1), ("encoder.conv2", 2):
            windows = sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, axis=0)[::stride]
            x = gelu(self.linear(name, windows.reshape(len(windows), -1)))
        x = x + self.weights["encoder.embed_positions.weight"]
        for n in range(LAYERS):
            x = x + self.attend(f"encoder.layers.{n}.self_attn", x)
            x = x + self.feed_forward(f"encoder.layers.{n}", x)
        return self.norm("encoder.layer_norm", x)

    def next_scores(self, tokens: list[int], memory: list[tuple[Array, Array]]) -> Array:
        embeddings = self.weights["decoder.embed_tokens.weight"]
        x = embeddings[tokens] + self.weights["decoder.embed_positions.weight"][: len(tokens)]
        for n in range(LAYERS):
            x = x + self.attend(f"decoder.layers.{n}.self_attn", x, causal=True)
            x = x + self.attend(f"decoder.layers.{n}.encoder_attn", x, memory[n])
            x = x + self.feed_forward(f"decoder.layers.{n}", x)
        return np.asarray(embeddings @ self.norm("decoder.layer_norm", x[-1]))

    def attend(
        self, name: str, x: Array, memory: tuple[Array, Array] | None = None, causal: bool = False
    ) -> Array:
        x = self.norm(f"{name}_layer_norm", x)
        keys, values = memory or self.keyed(name, x)
        scores = by_head(self.linear(f"{name}.q_proj", x) * HEAD_SIZE**-0.5) @ keys.swapaxes(1, 2)
        if causal:
            scores[:, ~np.tri(len(x), dtype=bool)] = -np.inf
        scores -= scores.max(-1, keepdims=True)
        np.exp(scores, out=scores)
        mixed = scores @ values / scores.sum(-1, keepdims=True)
        return self.linear(f"{name}.out_proj", mixed.swapaxes(0, 1).reshape(x.shape))

    def keyed(self, name: str, x: Array) -> tuple[Array, Array]:
        return by_head(self.linear(f"{name}.k_proj", x)), by_head(self.linear(f"{name}.v_proj", x))

    def feed_forward(self, layer: str, x: Array) -> Array:
        x = self.norm(f"{layer}.final_layer_norm", x)
        return self.linear(f"{layer}.fc2", gelu(self.linear(f"{layer}.fc1", x)))

    def linear(self, name: str, x: Array) -> Array:
        weight = self.weights[f"{name}.weight"]
        bias = self.weights.get(f"{name}.bias", 0)
        return np.asarray(x @ weight.reshape(len(weight), -1).T + bias)

    def norm(self, name: str, x: Array) -> Array:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return np.asarray(x * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"])
