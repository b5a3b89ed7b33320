"""What the upstream answers. The model's id picks the behaviour.

Answers are made from the request, so that a right one shows that the request arrived whole.
"""

import base64
import json
import struct
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from threading import Event
from typing import Any


@dataclass
class Failure(Exception):
    status: int
    code: str
    message: str

    def body(self) -> dict[str, Any]:
        error = {"message": self.message, "type": self.code, "param": None, "code": self.code}
        return {"error": error}


FAILURES = {
    "bad-key": Failure(401, "invalid_api_key", "That key is not known here."),
    "bad-request": Failure(400, "invalid_value", "That value is out of range."),
    "overflow": Failure(400, "context_length_exceeded", "The prompt does not fit."),
    "overloaded": Failure(503, "server_is_overloaded", "Too busy just now."),
    "quota": Failure(429, "insufficient_quota", "The account is empty."),
    "rate-limited": Failure(429, "rate_limit_exceeded", "Slow down."),
}
USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 200,
    "total_tokens": 1200,
    "prompt_tokens_details": {"cached_tokens": 400},
    "completion_tokens_details": {"reasoning_tokens": 50},
}
SIGNED = {"type": "reasoning.encrypted", "data": "c2lnbmVk", "format": "unknown", "index": 0}
ENVELOPE = {"id": "chatcmpl-scripted", "created": 1_700_000_000, "model": "scripted"}

abandoned: defaultdict[str, Event] = defaultdict(Event)


def chat(request: Any) -> Any:
    model = request["model"]
    if model in FAILURES:
        raise FAILURES[model]
    if model == "endless":
        return endless(text_of(request["messages"][-1]))
    message = answer(request)
    finish = "tool_calls" if "tool_calls" in message else "stop"
    if cap := request.get("max_completion_tokens") or request.get("max_tokens"):
        message["content"], finish = " ".join(message["content"].split()[:cap]), "length"
    if request.get("stream"):
        return chunks(request, message, finish)
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
    return {**ENVELOPE, "object": "chat.completion", "choices": [choice], "usage": USAGE}


def answer(request: Any) -> dict[str, Any]:
    messages, model = request["messages"], request["model"]
    if model == "refuses":
        return {"refusal": "I would rather not."}
    if messages[-1]["role"] == "tool":
        return {"content": report_on_results(messages, needs_signature=model == "thinks")}
    if tools := request.get("tools"):
        name = tools[0]["function"]["name"]
        calls = [call(name, city) for city in text_of(messages[-1]).split(" and ")]
        thought = {"reasoning_content": "Look it up.", "reasoning_details": [SIGNED]}
        return {**(thought if model == "thinks" else {}), "tool_calls": calls}
    if schema := request.get("response_format", {}).get("json_schema"):
        fields = schema["schema"]["properties"]
        samples = {"string": text_of(messages[-1]), "integer": 7}
        return {"content": json.dumps({key: samples[fields[key]["type"]] for key in fields})}
    return {"content": "You said: " + " / ".join(map(text_of, messages))}


def call(name: str, city: str) -> dict[str, Any]:
    function = {"name": name, "arguments": json.dumps({"city": city})}
    return {"id": f"call_{city}", "type": "function", "function": function}


def report_on_results(messages: Any, *, needs_signature: bool) -> str:
    [asked] = [message for message in messages if message["role"] == "assistant"]
    if needs_signature and asked.get("reasoning_details") != [SIGNED]:
        raise Failure(400, "invalid_value", "The signed reasoning did not come back.")
    results = {m["tool_call_id"]: text_of(m) for m in messages if m["role"] == "tool"}
    return ", ".join(
        f"{json.loads(call['function']['arguments'])['city']} is {results[call['id']]}"
        for call in asked["tool_calls"]
    )


def text_of(message: Any) -> str:
    content = message["content"]
    if isinstance(content, str):
        return content
    return " ".join(part.get("text") or part["image_url"]["url"] for part in content)


def chunks(request: Any, message: Any, finish: str) -> Iterator[Any]:
    yield chunk({"role": "assistant"})
    if "reasoning_details" in message:
        yield chunk({key: message[key] for key in ("reasoning_content", "reasoning_details")})
    for key in ("content", "refusal"):
        yield from (chunk({key: piece}) for piece in pieces(message.get(key, "")))
    for index, call in enumerate(message.get("tool_calls", [])):
        start = {**call, "index": index, "function": {**call["function"], "arguments": ""}}
        yield chunk({"tool_calls": [start]})
        for piece in pieces(call["function"]["arguments"]):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    if request["model"] == "breaks":
        yield FAILURES["overloaded"].body()
    elif request["model"] != "cut-off":
        yield chunk({}, finish)
        if request.get("stream_options", {}).get("include_usage"):
            yield {**chunk({}), "choices": [], "usage": USAGE}
        yield "[DONE]"


def endless(question: str) -> Iterator[Any]:
    try:
        while True:
            yield chunk({"content": "and on "})
            time.sleep(0.02)
    finally:
        abandoned[question].set()


def chunk(delta: Any, finish: str | None = None) -> dict[str, Any]:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {**ENVELOPE, "object": "chat.completion.chunk", "choices": [choice]}


def pieces(text: str) -> list[str]:
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def embeddings(request: Any) -> Any:
    """A text's vector is its length, halved again and again."""
    texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
    data = []
    for index, text in enumerate(texts):
        vector: Any = [len(text) / 2**place for place in range(request.get("dimensions", 4))]
        if request.get("encoding_format") == "base64":
            vector = base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
        data.append({"object": "embedding", "index": index, "embedding": vector})
    usage = {"prompt_tokens": len(texts), "total_tokens": len(texts)}
    return {"object": "list", "model": "scripted", "data": data, "usage": usage}


def transcription(form: Any) -> Any:
    name, sound = form["file"]
    text = f"{len(sound)} bytes of {name.rpartition('.')[2]} in {form['language']}"
    if form.get("stream") == "true":
        usage = {"type": "tokens", "input_tokens": 30, "output_tokens": 8, "total_tokens": 38}
        deltas = [{"type": "transcript.text.delta", "delta": piece} for piece in pieces(text)]
        return [*deltas, {"type": "transcript.text.done", "text": text, "usage": usage}]
    reply = {"text": text, "usage": {"type": "duration", "seconds": 2}}
    if form.get("response_format") == "verbose_json":
        segment = {"id": 0, "start": 0.0, "end": 1.5, "text": text}
        return {**reply, "language": form["language"], "duration": 2, "segments": [segment]}
    return reply


def speech(request: Any) -> bytes:
    """A label, and then every byte value, often enough to take several reads."""
    label = f"{request['voice']} says {request['input']} in {request['response_format']}"
    return label.encode() + bytes(range(256)) * 1024


ROUTES: dict[str, Callable[[Any], Any]] = {
    "/v1/audio/speech": speech,
    "/v1/audio/transcriptions": transcription,
    "/v1/chat/completions": chat,
    "/v1/embeddings": embeddings,
}
