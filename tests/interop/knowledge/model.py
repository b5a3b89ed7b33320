"""A real embedding model on loopback, in OpenAI's dialect."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation

from handler import listening

MODEL = "Xenova/all-MiniLM-L6-v2"
# The same vectors, back to front: as good as the model's, and not comparable with them.
MIRRORED = "mirrored"
# As in sentence-transformers' settings for this model.
MOST_TOKENS = 256


class Model:
    def __init__(self) -> None:
        tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(MOST_TOKENS)
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # The host needs a core too.
        options.intra_op_num_threads = 1
        weights = hf_hub_download(MODEL, "onnx/model.onnx")
        self.session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def embed(self, text: str) -> list[float]:
        """The mean of its tokens' vectors, at unit length."""
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self.session.run(["last_hidden_state"], inputs)[0][0].mean(axis=0)
        return [float(number) for number in mean / np.linalg.norm(mean)]

    def answer(self, request: Any) -> Any:
        texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
        step = {MODEL: 1, MIRRORED: -1}[request["model"]]
        data = [
            {"object": "embedding", "index": index, "embedding": self.embed(text)[::step]}
            for index, text in enumerate(texts)
        ]
        return {"object": "list", "model": request["model"], "data": data}


@contextmanager
def serving(model: Model) -> Iterator[str]:
    """Gives its base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            if self.path != "/v1/embeddings":
                self.send_error(404)
                return
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(model.answer(request)).encode()
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with listening(Handler) as address:
        yield f"http://{address}/v1"
