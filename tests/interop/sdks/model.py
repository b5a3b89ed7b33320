"""A scripted model, in OpenAI's dialect."""

import json
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

from web import Exchange

NOON = "2025-03-09T12:00:00Z"
CALLS = {
    "What time is it in Tokyo?": ("time_convert", {"time": NOON, "to": "Asia/Tokyo"}),
    "What day is tomorrow?": ("time_add", {"time": NOON, "duration": "1 day"}),
    "Turn the volume down.": ("device_set_volume", {"percent": 30}),
}
ENDLESS = "Go on for ever."
# The proxy cuts a stream in the middle of this character, and holds back deltas with that word.
CUT, OVERTAKEN = "三", "overtaken"
REPLIES = {
    "Count to six.": f"One, två, {CUT}, four, five, six.",
    "Only once.": "You said: Only once.",
}
USUAL_REPLY = f"This reply is cut at {CUT} and its end is {OVERTAKEN}."


class Model:
    def __init__(self, after_saying: Callable[[str], None] = lambda words: None) -> None:
        self.after_saying = after_saying

    def respond(self, exchange: Exchange) -> None:
        last = json.loads(exchange.read_body())["messages"][-1]
        exchange.begin_stream()
        for data in self.reply_to(last["role"], text_of(last)):
            exchange.send_chunk(f"data: {data}\n\n".encode())
        exchange.send_chunk(b"data: [DONE]\n\n")
        exchange.send_chunk(b"")

    def reply_to(self, role: str, text: str) -> Iterator[str]:
        # The text of an attachment follows the message's own.
        if question := next(filter(text.startswith, CALLS), None):
            name, arguments = CALLS[question]
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": "call_1", "type": "function", "function": function}
            yield chunk({"tool_calls": [call]}, "tool_calls")
        elif text == ENDLESS:
            yield chunk({"content": "And on"})
            # Until the host has left, which only a write can tell.
            while True:
                time.sleep(0.05)
                yield chunk({})
        else:
            reply = report(text) if role == "tool" else REPLIES.get(text, USUAL_REPLY)
            for word in re.findall(r"\S+\s*", reply):
                yield chunk({"content": word})
                self.after_saying(word)
            yield chunk({}, "stop")


def report(result: str) -> str:
    found = re.search(r'"time":\s*"([^"]+)"', result)
    return f"It is {found[1]}." if found else "I could not find out."


def text_of(message: Any) -> str:
    content = message["content"]
    return content if isinstance(content, str) else "".join(it.get("text", "") for it in content)


def chunk(delta: Any, finish: str | None = None) -> str:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return json.dumps({"object": "chat.completion.chunk", "choices": [choice]})
