"""All that the host can reach: a model, an issuer, a catalog, and a proxy that refuses."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from handler import MockHandler, listening

# The model refuses a request with this word.
FAIL = "refuse-this"
DIGEST = f"sha256:{'0' * 64}"
RELEASE = {"version": "1.0.0", "description": "", "path": "a.wasm", "size": 1, "digest": DIGEST}
USAGE = {"prompt_tokens": 3, "completion_tokens": 1, "total_tokens": 4}
CHOICE = {"index": 0, "delta": {"content": "Hello"}, "finish_reason": "stop"}
CHAT = f"data: {json.dumps({'choices': [CHOICE], 'usage': USAGE})}\n\ndata: [DONE]\n\n"

tunnels: list[str] = []


class Handler(MockHandler):
    def do_CONNECT(self) -> None:
        tunnels.append(self.path)
        self.answer({}, status=403)

    def do_GET(self) -> None:
        origin = f"http://{self.headers['Host']}"
        if self.path.endswith("/openid-configuration"):
            ends = {"authorization_endpoint": "ask", "token_endpoint": "token", "jwks_uri": "keys"}
            self.answer({"issuer": origin} | {key: f"{origin}/{it}" for key, it in ends.items()})
        elif self.path == "/keys":
            self.answer({"keys": []})
        else:
            self.answer({"format": 1, "plugins": {"weather": [{**RELEASE, "signer": DIGEST}]}})

    def do_POST(self) -> None:
        body = self.read_body()
        match self.path.rpartition("/")[2]:
            case _ if FAIL.encode() in body:
                self.answer({"error": {"message": "no"}}, status=400)
            case "completions":
                self.answer(CHAT, "text/event-stream")
            case "embeddings":
                inputs = range(len(json.loads(body)["input"]))
                vectors = [{"index": it, "embedding": [0.6, 0.8]} for it in inputs]
                self.answer({"data": vectors, "usage": USAGE})
            case "speech":
                self.answer("\0" * 480, "application/octet-stream")
            case "transcriptions":
                self.answer({"text": "Hello"})
            case _:
                self.answer({"access_token": "a-token-of-the-mock", "token_type": "Bearer"})

    def answer(self, body: Any, media_type: str = "application/json", status: int = 200) -> None:
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


@contextmanager
def serving() -> Iterator[str]:
    """Gives its origin."""
    with listening(Handler) as address:
        yield f"http://{address}"
