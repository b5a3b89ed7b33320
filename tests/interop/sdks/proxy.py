"""Stands before the host, breaks things at the scenario's points, and logs each request."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.client import HTTPConnection, HTTPResponse, IncompleteRead
from threading import Condition

from model import CUT, OVERTAKEN
from web import Exchange

# Each stands for the first request that `Seen.matches` it.
LOST_ANSWERS = [("POST", "Only once."), ("POST", "once.txt"), ("GET", "once.txt")]
REFUSALS = [("POST", "later.txt")]

SLOW_DOWN = {"error": {"code": "too_many_calls", "message": "slow down", "hint": None}}
FRAMING = ("connection", "content-length", "transfer-encoding")


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes
    at: float = field(default_factory=time.monotonic)
    fate: int | str = "unanswered"
    """The answer's status, or what the proxy did instead."""

    def matches(self, method: str, words: str) -> bool:
        return self.method == method and (words in self.path or words.encode() in self.body)


class Proxy:
    def __init__(self, host_url: str) -> None:
        self.address = host_url.removeprefix("http://")
        self.log: list[Seen] = []
        self.last_delta, self.news = "", Condition()

    def saw(self, method: str, words: str) -> list[Seen]:
        return [seen for seen in self.log if seen.matches(method, words)]

    def wait_for_delta(self, words: str) -> None:
        """Keeps the model in step with the client, so that no race decides which deltas come."""
        with self.news:
            self.news.wait_for(lambda: self.last_delta.endswith(words), timeout=20)

    def respond(self, exchange: Exchange) -> None:
        seen = Seen(exchange.command, exchange.path, exchange.headers, exchange.read_body())
        self.log.append(seen)
        if self.is_first_of(REFUSALS, seen):
            seen.fate = "refused"
            headers = {"content-type": "application/json", "retry-after": "1"}
            exchange.answer(429, headers, json.dumps(SLOW_DOWN).encode())
            return
        with closing(HTTPConnection(self.address, timeout=120)) as host:
            host.request(seen.method, seen.path, seen.body or None, unframed(seen.headers))
            answer = host.getresponse()
            seen.fate = answer.status
            if self.is_first_of(LOST_ANSWERS, seen):
                seen.fate = "lost"
                exchange.hang_up()
            elif answer.headers.get_content_type() == "text/event-stream":
                self.relay(answer, exchange, seen)
                exchange.hang_up()
            else:
                exchange.answer(answer.status, unframed(answer.headers), answer.read())

    def is_first_of(self, points: list[tuple[str, str]], seen: Seen) -> bool:
        return any(seen.matches(*point) and self.saw(*point)[0] is seen for point in points)

    def relay(self, answer: HTTPResponse, exchange: Exchange, seen: Seen) -> None:
        exchange.begin_stream()
        for frame in frames(answer):
            is_delta = frame.startswith(b"event: delta")
            text = json.loads(frame.partition(b"data:")[2]).get("text", "") if is_delta else ""
            if CUT in text and all(earlier.fate != "cut" for earlier in self.log):
                seen.fate = "cut"
                exchange.send_chunk(frame[: frame.index(CUT.encode()) + 1])
                return
            if OVERTAKEN not in text:
                exchange.send_chunk(frame)
            with self.news:
                self.last_delta = text or self.last_delta
                self.news.notify_all()


def unframed(headers: Message) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() not in FRAMING}


def frames(stream: HTTPResponse) -> Iterator[bytes]:
    frame = b""
    with suppress(IncompleteRead):
        while line := stream.readline():
            frame += line
            if line == b"\n":
                yield frame
                frame = b""
