"""What a host reaches, on loopback: a scripted model in OpenAI's dialect, and any other page.

The model makes the calls that the user's message lists, one a step, and then says `Done`.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any

from handler import listening
from host_process import eventually
from hosts import Host

KEY = "sk-of-the-scripted-vendor"
USAGE = {"prompt_tokens": 30, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 8}}

# A status, a media type and a body.
Reply = tuple[int, str, bytes]


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    body: bytes


@dataclass
class Server:
    address: str
    requests: list[Request]


@contextmanager
def serving(answer: Callable[[Request], Reply]) -> Iterator[Server]:
    requests: list[Request] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            requests.append(request := Request(self.path, headers, body))
            status, media_type, reply = answer(request)
            # The host may have stopped meanwhile.
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", media_type)
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

        def do_GET(self) -> None:
            self.do_POST()

        def log_message(self, *_: Any) -> None:
            pass

    with listening(Handler) as address:
        yield Server(address, requests)


def orders(*calls: tuple[str, Any]) -> str:
    """A message that has the model make these calls."""
    return json.dumps(calls)


def answer(request: Request) -> Reply:
    if request.path != "/v1/chat/completions":
        return 200, "text/plain", b"a page"
    asked = json.loads(request.body)
    if asked["model"] == "broken-1":
        return 503, "application/json", b'{"error": {"message": "come back later"}}'
    text = next(it["content"] for it in asked["messages"] if it["role"] == "user")
    step = sum(it["role"] == "assistant" for it in asked["messages"])
    calls = json.loads(text) if text.startswith("[[") and asked.get("tools") else []
    message: dict[str, Any] = {"role": "assistant", "content": "Done"}
    if step < len(calls):
        function = {"name": calls[step][0], "arguments": json.dumps(calls[step][1])}
        call = {"index": 0, "id": f"call_{step}", "type": "function", "function": function}
        message = {"role": "assistant", "tool_calls": [call]}
    reason = "tool_calls" if step < len(calls) else "stop"
    choice = {"index": 0, "delta" if asked.get("stream") else "message": message}
    whole = json.dumps({"choices": [{**choice, "finish_reason": reason}], "usage": USAGE})
    if asked.get("stream"):
        return 200, "text/event-stream", f"data: {whole}\n\ndata: [DONE]\n\n".encode()
    return 200, "application/json", whole.encode()


def furnish(host: Host, outside: Server) -> None:
    """Gives it the probe, the models `scripted` and `broken`, and the agent `helper`."""
    host.tenon("secret", "set", "KEY", "--host", outside.address, stdin=KEY)
    vendor = ["--provider", "openai", "--base-url", f"http://{outside.address}/v1"]
    vendor += ["--secret", "KEY", "--price", "input=1000", "--price", "output=2000"]
    host.tenon("model", "add", "scripted", "--model", "scripted-1", *vendor)
    failing = ["--model", "broken-1", "--retries", "1", "--fallback", "scripted"]
    host.tenon("model", "add", "broken", *failing, *vendor)
    host.tenon("plugin", "install", os.environ["PROBE_WASM"])
    grant = ["--allow-host", outside.address, "--allow-tool", "probe_*"]
    host.tenon("enable", "probe", *grant, "--allow-model", "scripted")
    host.ask("POST", "W/agents", {"name": "helper", "model": "scripted", "tools": ["probe_*"]})


def begin_run(
    host: Host, text: str, headers: dict[str, str] | None = None, agent: str = "helper"
) -> str:
    """Gives the thread's id."""
    return str(
        host.ask("POST", "W/threads", {"agent": agent, "message": {"text": text}}, headers)["id"]
    )


def await_run(host: Host, thread: str, status: str = "completed") -> None:
    eventually(lambda: host.ask("GET", f"W/threads/{thread}")["run"]["status"] == status)
