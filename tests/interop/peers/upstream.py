"""The three models in OpenAI's dialect, on loopback."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email import policy
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import sound

import model
import script

# The messages of each request to the chat model.
chats: list[list[Any]] = []


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        route = {
            "/v1/chat/completions": self.chat,
            "/v1/audio/transcriptions": self.transcribe,
            "/v1/audio/speech": self.speak,
        }[self.path]
        content_type, reply = route(body)
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(reply)))
        # The host hangs up on a sentence that was interrupted.
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(reply)

    def chat(self, body: bytes) -> tuple[str, bytes]:
        chats.append(messages := json.loads(body)["messages"])
        delta = script.reply(messages)
        reason = "tool_calls" if "tool_calls" in delta else "stop"
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        return "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()

    def transcribe(self, body: bytes) -> tuple[str, bytes]:
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        form = BytesParser(policy=policy.HTTP).parsebytes(head + body)
        [wav] = [part.get_payload(decode=True) for part in form.iter_parts() if part.get_filename()]
        assert isinstance(wav, bytes)
        return "application/json", json.dumps({"text": model.hear(sound.read_wav(wav))}).encode()

    def speak(self, body: bytes) -> tuple[str, bytes]:
        request = json.loads(body)
        assert request["response_format"] == "pcm"
        return "audio/pcm", model.speak(request["input"], 24_000).tobytes()

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def serving() -> Iterator[str]:
    """Gives the base URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
