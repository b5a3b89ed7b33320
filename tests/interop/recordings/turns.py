"""What each vendor needs back of its own turn, read from its reply and from the next request.

For each vendor, `given` and `returned` yield the same list when nothing was lost, changed or moved.
"""

import json
from collections.abc import Iterable
from typing import Any, Protocol

from recordings import Exchange

Turn = list[dict[str, Any]]

# What Gemini takes for a call that came with no signature.
UNSIGNED = "skip_thought_signature_validator"
URL_SAFE = str.maketrans("+/", "-_")


class Dialect(Protocol):
    def given(self, reply: Exchange) -> Turn: ...
    def returned(self, request: Any, given: Turn) -> Turn: ...


class Anthropic:
    def given(self, reply: Exchange) -> Turn:
        blocks: dict[int, Any] = {}
        for event in reply.events():
            if event["type"] == "content_block_start":
                blocks[event["index"]] = event["content_block"]
            elif event["type"] == "content_block_delta":
                append(blocks[event["index"]], event["delta"], "text", "thinking", "signature")
                append(blocks[event["index"]], event["delta"], "partial_json")
        for block in blocks.values():
            if block.get("partial_json"):
                block["input"] = json.loads(block["partial_json"])
        results = [{"result": b["id"]} for b in blocks.values() if b["type"] == "tool_use"]
        return self.essence(blocks.values()) + results

    def returned(self, request: Any, given: Turn) -> Turn:
        _, answer, following = request["messages"]
        assert (answer["role"], following["role"]) == ("assistant", "user")
        results = [b for b in self.blocks(following) if b["type"] == "tool_result"]
        return self.essence(self.blocks(answer)) + [{"result": b["tool_use_id"]} for b in results]

    def blocks(self, message: Any) -> Any:
        content = message["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    def essence(self, blocks: Iterable[Any]) -> Turn:
        keys = ("type", "text", "thinking", "signature", "data", "id", "name", "input")
        return [pick(block, *keys) for block in blocks]


class Gemini:
    def given(self, reply: Exchange) -> Turn:
        contents = [event["candidates"][0].get("content", {}) for event in reply.events()]
        turn = self.essence(part for content in contents for part in content.get("parts", []))
        return turn + [
            {"result": part["name"], **pick(part, "id")} for part in turn if "args" in part
        ]

    def returned(self, request: Any, given: Turn) -> Turn:
        _, answer, following = request["contents"]
        assert (answer["role"], following["role"]) == ("model", "user")
        turn = self.essence(answer["parts"])
        for part in following["parts"]:
            if result := part.get("functionResponse") or part.get("function_response"):
                assert isinstance(result["response"], dict)
                turn.append({"result": result["name"], **pick(result, "id")})
        # An id that came has to go back. One that a client made up does no harm.
        if not any("id" in part for part in given):
            return [{key: part[key] for key in part if key != "id"} for part in turn]
        return turn

    def essence(self, parts: Iterable[Any]) -> Turn:
        """Joins the pieces of a text, and leaves out thoughts that have no signature."""
        turn: Turn = []
        for part in parts:
            signature = {}
            if part.get("thoughtSignature", UNSIGNED) != UNSIGNED:
                # These are bytes, which Gemini takes in either alphabet of base64.
                signature["thoughtSignature"] = part["thoughtSignature"].translate(URL_SAFE)
            if call := part.get("functionCall") or part.get("function_call"):
                turn.append({"args": {}, **pick(call, "id", "name", "args"), **signature})
            elif signature:
                turn.append(pick(part, "text", "thought") | signature)
            elif part.get("text") and not part.get("thought"):
                if not turn or set(turn[-1]) != {"text"}:
                    turn.append({})
                append(turn[-1], part, "text")
        return turn


class ChatCompletions:
    def given(self, reply: Exchange) -> Turn:
        message: dict[str, Any] = {"reasoning_details": []}
        calls: dict[int, Any] = {}
        for choice in (choice for event in reply.events() for choice in event["choices"]):
            delta = choice.get("delta", {})
            append(message, delta, "content", "reasoning_content")
            message["reasoning_details"] += delta.get("reasoning_details") or []
            for piece in delta.get("tool_calls") or []:
                call = calls.setdefault(piece["index"], {"id": piece.get("id"), "function": {}})
                append(call["function"], piece["function"], "name", "arguments")
        message["tool_calls"] = list(calls.values())
        return self.essence(message) + [{"result": call["id"]} for call in calls.values()]

    def returned(self, request: Any, given: Turn) -> Turn:
        _, answer, *following = request["messages"]
        assert answer["role"] == "assistant"
        results = [{"result": m["tool_call_id"]} for m in following if m["role"] == "tool"]
        return self.essence(answer) + results

    def essence(self, message: Any) -> Turn:
        """OpenRouter takes the pieces of a reasoning detail back joined or as they came."""
        details: dict[int, Any] = {}
        for piece in message.get("reasoning_details") or []:
            detail = details.setdefault(piece["index"], pick(piece, "type", "format"))
            append(detail, piece, "text", "summary", "signature", "data")
        calls = [
            {"id": call["id"], "name": call["function"]["name"], **arguments_of(call["function"])}
            for call in message.get("tool_calls") or []
        ]
        reasoning = {"reasoning_content": message.get("reasoning_content") or ""}
        return [*details.values(), reasoning, {"text": text_of(message.get("content"))}, *calls]


class Responses:
    def given(self, reply: Exchange) -> Turn:
        events = reply.events()
        # The copies of encrypted content in the other events differ, and may be partial.
        done = [e["item"] for e in events if e.get("type") == "response.output_item.done"]
        items = done or events[0]["output"]
        results = [{"result": item["call_id"]} for item in items if item["type"] == "function_call"]
        return [self.essence(item) for item in items] + results

    def returned(self, request: Any, given: Turn) -> Turn:
        return [self.essence(item) for item in request["input"] if item.get("role") != "user"]

    def essence(self, item: Any) -> dict[str, Any]:
        match item.get("type"):
            case "reasoning":
                return pick(item, "id", "summary", "encrypted_content")
            case "function_call":
                return pick(item, "call_id", "name", "namespace") | arguments_of(item)
            case "function_call_output":
                return {"result": item["call_id"]}
        return pick(item, "role", "phase") | {"text": text_of(item["content"])}


DIALECTS: dict[str, Dialect] = {
    "anthropic": Anthropic(),
    "gemini": Gemini(),
    "openai": ChatCompletions(),
    "openai-responses": Responses(),
}


def assert_carried_back(provider: str, reply: Exchange, request: Any) -> None:
    dialect = DIALECTS[provider]
    given = dialect.given(reply)
    assert given
    assert dialect.returned(request, given) == given


def pick(source: Any, *keys: str) -> dict[str, Any]:
    return {key: source[key] for key in keys if source.get(key) is not None}


def append(whole: Any, piece: Any, *keys: str) -> None:
    for key in keys:
        if piece.get(key):
            whole[key] = whole.get(key, "") + piece[key]


def arguments_of(call: Any) -> dict[str, Any]:
    return {"arguments": json.loads(call["arguments"])}


def text_of(content: Any) -> str:
    return "".join(part["text"] for part in content) if isinstance(content, list) else content or ""
