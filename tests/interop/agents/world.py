"""All that an agent reaches, on one loopback server: a model, a ledger and a webhook's receiver.

The model makes the calls that the user's message lists, one a step, and then repeats the last
result. The ledger counts requests, and so the side effects of the tools that call it.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum, auto
from queue import Queue
from threading import Lock
from typing import Any

import script
import upstream

ENTRY = {"name": "entry", "in": "path", "required": True, "schema": {"type": "string"}}
LEDGER = {
    "openapi": "3.0.3",
    "servers": [{"url": "/ledger"}],
    # The method tells the `openapi` plugin that `put` is idempotent, and that `add` is not.
    "paths": {
        "/{entry}": {
            "parameters": [ENTRY],
            "post": {"operationId": "add"},
            "put": {"operationId": "put"},
        }
    },
}


class Moment(Enum):
    """Within a step. The host gets nothing more from here until `World.at` has returned."""

    MODEL_ASKED = auto()
    MODEL_STREAMING = auto()
    MODEL_FINISHED = auto()
    TOOL_RUNNING = auto()
    TOOL_FINISHED = auto()


def orders(*calls: tuple[str, Any]) -> str:
    """A message that has the model make these calls."""
    return json.dumps(calls)


def reply_to(messages: list[Any]) -> tuple[int, dict[str, Any]]:
    """The step's number, from 1, and the model's message."""
    asked = [call["id"] for message in messages for call in message.get("tool_calls", [])]
    answered = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    if asked != answered:
        raise script.Failure(400, "invalid_value", f"The calls {asked} have results {answered}.")
    roles = [message["role"] for message in messages]
    turn = max(place for place, role in enumerate(roles) if role == "user")
    text, step = script.text_of(messages[turn]), roles[turn:].count("assistant") + 1
    if not text.startswith("[["):
        return step, {"content": "You said: " + " / ".join(map(script.text_of, messages))}
    calls = json.loads(text)
    if step > len(calls):
        return step, {"content": f"Done: {script.text_of(messages[-1])}"}
    name, arguments = calls[step - 1]
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": f"call_{len(asked) + 1}", "type": "function", "function": function}
    return step, {"content": f"This is step {step}.", "tool_calls": [call]}


class World:
    def __init__(self) -> None:
        self.address = ""
        self.effects: Counter[str] = Counter()
        self.webhooks: Queue[tuple[dict[str, str], bytes]] = Queue()
        self.at: Callable[[Moment, int], None] = lambda moment, step: None
        # One request at a time, so that a run cannot get far past a moment before `at` is called.
        self.turn = Lock()

    def handler(self) -> type[upstream.Handler]:
        return type("Bound", (Handler,), {"world": self})


class Handler(upstream.Handler):
    world: World

    def do_GET(self) -> None:
        self.send_json(200, LEDGER)

    def do_POST(self) -> None:
        has_body = "Content-Length" in self.headers or "Transfer-Encoding" in self.headers
        body = self.read_body() if has_body else b""
        with self.world.turn:
            if self.path.startswith("/ledger/"):
                self.book(self.path.removeprefix("/ledger/"))
            elif self.path == "/webhook":
                self.world.webhooks.put((dict(self.headers), body))
                self.send_json(200, {})
            # A host that is killed may leave half a request.
            elif body.endswith(b"}"):
                self.chat(json.loads(body))

    def do_PUT(self) -> None:
        self.do_POST()

    def book(self, entry: str) -> None:
        """An entry's name ends in the number of its step."""
        step = int(entry.rpartition("-")[2])
        self.world.effects[entry] += 1
        self.world.at(Moment.TOOL_RUNNING, step)
        self.send_json(200, {"booked": entry})
        self.world.at(Moment.TOOL_FINISHED, step)

    def chat(self, request: Any) -> None:
        if not request.get("stream"):
            self.send_json(200, script.chat(request))
            return
        try:
            step, message = reply_to(request["messages"])
        except script.Failure as failure:
            self.send_json(failure.status, failure.body())
            return

        def chunks() -> Iterator[Any]:
            finish = "tool_calls" if "tool_calls" in message else "stop"
            whole = list(script.chunks(request, message, finish))
            yield from whole[: len(whole) // 2]
            self.world.at(Moment.MODEL_STREAMING, step)
            yield from whole[len(whole) // 2 :]

        self.world.at(Moment.MODEL_ASKED, step)
        try:
            self.stream(chunks())
        finally:
            self.world.at(Moment.MODEL_FINISHED, step)

    def send_json(self, status: int, body: Any) -> None:
        self.send(status, "application/json", json.dumps(body).encode())
