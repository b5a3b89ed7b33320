"""One message's share of a thread's events."""

from collections.abc import Iterator

from .events import Event
from .messages import reasoning_of, text_of


class Turn:
    """Passes over the runs before its message, and makes each reply's deltas add up to that reply.

    The host's do not: it repeats them after a reconnection, and leaves out those that the reply's
    `message` has overtaken.
    """

    def __init__(self, receipt: int) -> None:
        self.has_ended = False
        self._receipt, self._has_begun = receipt, False
        # The reply as the host has sent it on this connection, and as far as it has been passed on.
        self._text = self._reasoning = ""
        self._given_text = self._given_reasoning = ""

    def take(self, event: Event) -> Iterator[Event]:
        if event["type"] == "message":
            self._has_begun |= self._receipt in (event["id"], event["message"].get("queued_as"))
        if not self._has_begun:
            if event["type"] == "queued" and event["id"] == self._receipt:
                yield event
        elif event["type"] == "delta":
            yield from self._catch_up(
                self._text + event["text"], self._reasoning + event["reasoning"]
            )
        elif event["type"] == "reset":
            self._text = self._reasoning = ""
            # One that is stored says that the model begins again, and not just the connection.
            if "id" in event:
                self._forget_reply()
                yield event
        else:
            if event["type"] == "message" and event["message"]["role"] == "assistant":
                yield from self._catch_up(text_of(event["message"]), reasoning_of(event["message"]))
                self._forget_reply()
            self.has_ended = event["type"] == "run_ended"
            yield event

    def _forget_reply(self) -> None:
        self._text = self._reasoning = ""
        self._given_text = self._given_reasoning = ""

    def _catch_up(self, text: str, reasoning: str) -> Iterator[Event]:
        if not (text.startswith(self._given_text) or self._given_text.startswith(text)):
            self._forget_reply()
            yield {"type": "reset"}
        self._text, self._reasoning = text, reasoning
        said, thought = beyond(self._given_text, text), beyond(self._given_reasoning, reasoning)
        self._given_text += said
        self._given_reasoning += thought
        if said or thought:
            yield {"type": "delta", "text": said, "reasoning": thought}


def beyond(start: str, whole: str) -> str:
    return whole[len(start) :] if whole.startswith(start) else ""
