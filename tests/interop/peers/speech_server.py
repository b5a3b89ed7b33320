"""Whisper and Piper in OpenAI's dialect, on loopback. As a program, it first prints its origin."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from email import policy
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

# BLAS's threads spin against each other on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import sound

import model

SPEECH_RATE = 24_000
# A content type and a body.
Reply = tuple[str, bytes]


class SpeechHandler(BaseHTTPRequestHandler):
    def routes(self) -> dict[str, Callable[[bytes], Reply]]:
        return {"/v1/audio/transcriptions": self.transcription, "/v1/audio/speech": self.speech}

    def hear(self, samples: sound.Samples) -> str:
        return model.hear(samples)

    def speak(self, text: str) -> sound.Samples:
        return model.speak(text, SPEECH_RATE)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not (route := self.routes().get(self.path)):
            self.send_error(404)
            return
        try:
            content_type, reply = route(body)
        except ValueError as error:
            self.send_error(400, explain=str(error))
            return
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(reply)))
        # The host hangs up on a sentence that was interrupted.
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(reply)

    def transcription(self, body: bytes) -> Reply:
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        form = BytesParser(policy=policy.HTTP).parsebytes(head + body)
        [wav] = [part.get_payload(decode=True) for part in form.iter_parts() if part.get_filename()]
        assert isinstance(wav, bytes)
        return "application/json", json.dumps({"text": self.hear(sound.read_wav(wav))}).encode()

    def speech(self, body: bytes) -> Reply:
        request = json.loads(body)
        match request.get("response_format"):
            case "pcm":
                return "audio/pcm", self.speak(request["input"]).tobytes()
            case "wav":
                return "audio/wav", sound.write_wav(self.speak(request["input"]), SPEECH_RATE)
            case other:
                raise ValueError(f"response_format is {other}, and has to be pcm or wav")

    def log_message(self, format: str, *args: Any) -> None:
        pass


def main() -> None:
    # Loaded first, so that the origin also says that it is ready.
    model.whisper()
    model.piper(model.LJSPEECH)
    with ThreadingHTTPServer(("127.0.0.1", 0), SpeechHandler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
