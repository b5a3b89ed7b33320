"""Asks the gateway in each of its four ways, and reads the reply in the recordings' terms."""

import json
from dataclasses import dataclass, field
from typing import Any

import httpx2

from host import gateway
from recordings import Recording

QUESTION = {"role": "user", "content": "Please go on."}


@dataclass
class Reading:
    status: int
    error: Any = None
    text: str = ""
    finish: str = "error"
    calls: list[tuple[str, str, str]] = field(default_factory=list)
    """The id, name and arguments of each."""
    tokens: tuple[int | None, int | None] = (None, None)
    turn: list[Any] = field(default_factory=list)
    """What a client appends to the conversation to go on: the answer, and a result a call."""

    def as_expected(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "tool_calls": [
                {"name": name, "arguments": json.loads(arguments)}
                for _, name, arguments in self.calls
                # A stream cannot take back the start of a call that the cap then cuts off.
                if self.finish != "length" or is_json(arguments)
            ],
            "finish": self.finish,
            "input_tokens": self.tokens[0],
            "output_tokens": self.tokens[1],
        }


@dataclass(frozen=True)
class Route:
    path: str
    streamed: bool

    def __str__(self) -> str:
        return self.path.split("/")[0] + ("-streamed" if self.streamed else "")

    def ask(self, model: str, recording: Recording, earlier: Reading | None = None) -> Reading:
        conversation = [QUESTION, *(earlier.turn if earlier else [])]
        if earlier and not earlier.calls:
            conversation.append(QUESTION)
        tools = [
            {"name": call["name"], "parameters": {"type": "object", "properties": {}}}
            for call in recording.exchanges[0].expected.get("tool_calls", [])
        ]
        body: dict[str, Any] = {"model": model, "stream": self.streamed}
        if self.path == "responses":
            body |= {"input": conversation, "store": False}
            tools = [{"type": "function", **tool} for tool in tools]
        else:
            body |= {"messages": conversation}
            body |= {"stream_options": {"include_usage": True}} if self.streamed else {}
            tools = [{"type": "function", "function": tool} for tool in tools]
        return self.read(gateway.post(self.path, json=body | ({"tools": tools} if tools else {})))

    def read(self, reply: httpx2.Response) -> Reading:
        if reply.status_code != 200:
            return Reading(reply.status_code, reply.json()["error"])
        if self.path == "responses":
            return read_events(reply) if self.streamed else read_response(reply.json())
        return read_chunks(reply) if self.streamed else read_completion(reply.json())


ROUTES = [Route(path, s) for path in ("chat/completions", "responses") for s in (False, True)]


def read_completion(completion: Any) -> Reading:
    [choice] = completion["choices"]
    message, usage = choice["message"], completion.get("usage") or {}
    calls = [
        (call["id"], call["function"]["name"], call["function"]["arguments"])
        for call in message.get("tool_calls") or []
    ]
    refused = message.get("refusal") or choice["finish_reason"] == "content_filter"
    results = [{"role": "tool", "tool_call_id": id, "content": "done"} for id, _, _ in calls]
    return Reading(
        status=200,
        text=message.get("content") or "",
        finish="refusal" if refused else choice["finish_reason"],
        calls=calls,
        tokens=(usage.get("prompt_tokens"), usage.get("completion_tokens")),
        turn=[message, *results],
    )


def read_chunks(reply: httpx2.Response) -> Reading:
    chunks = data_of(reply)
    if errors := [chunk["error"] for chunk in chunks if "error" in chunk]:
        return Reading(200, errors[0])
    assert reply.text.endswith("data: [DONE]\n\n")
    choices = [choice for chunk in chunks for choice in chunk["choices"]]
    message: dict[str, Any] = {"role": "assistant"}
    for delta in (choice["delta"] for choice in choices):
        for key in ("content", "refusal", "reasoning_content", "provider_data"):
            if delta.get(key):
                message[key] = message.get(key, "") + delta[key]
        for piece in delta.get("tool_calls") or []:
            calls = message.setdefault("tool_calls", [])
            if piece["index"] == len(calls):
                function = {"name": piece["function"]["name"], "arguments": ""}
                calls.append({"id": piece["id"], "type": "function", "function": function})
            calls[piece["index"]]["function"]["arguments"] += piece["function"].get("arguments", "")
    [finish] = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    choice = {"message": message, "finish_reason": finish}
    return read_completion({"choices": [choice], "usage": chunks[-1].get("usage")})


def read_response(response: Any) -> Reading:
    output, usage = response["output"], response.get("usage") or {}
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    calls = [
        (item["call_id"], item["name"], item["arguments"])
        for item in output
        if item["type"] == "function_call" and item.get("status") != "incomplete"
    ]
    if any(part["type"] == "refusal" for part in parts):
        finish = "refusal"
    elif response["status"] == "incomplete":
        reasons = {"max_output_tokens": "length", "content_filter": "refusal"}
        finish = reasons[response["incomplete_details"]["reason"]]
    else:
        assert response["status"] == "completed"
        finish = "tool_calls" if calls else "stop"
    results = [{"type": "function_call_output", "call_id": c[0], "output": "done"} for c in calls]
    return Reading(
        status=200,
        text="".join(part["text"] for part in parts if part["type"] == "output_text"),
        finish=finish,
        calls=calls,
        tokens=(usage.get("input_tokens"), usage.get("output_tokens")),
        turn=[*output, *results],
    )


def read_events(reply: httpx2.Response) -> Reading:
    """The text is that of the deltas, and the rest is from the final response."""
    events = data_of(reply)
    last = events[-1]
    if last["type"] in ("error", "response.failed"):
        return Reading(200, last.get("response", last).get("error", last))
    done = [event["item"] for event in events if event["type"] == "response.output_item.done"]
    assert done == last["response"]["output"]
    reading = read_response(last["response"])
    reading.text = "".join(e["delta"] for e in events if e["type"] == "response.output_text.delta")
    return reading


def data_of(reply: httpx2.Response) -> list[Any]:
    assert reply.headers["content-type"].startswith("text/event-stream")
    lines = reply.text.split("\n")
    return [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data: {")]


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
