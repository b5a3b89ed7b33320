"""A thread's events, across as many connections as it takes."""

import json
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import cast

import httpx2

from ._answers import error_in
from ._link import Link, Request
from ._retries import is_passing, pause_after
from .errors import ConnectionFailedError, TenonError, UnauthorizedError, UnexpectedAnswerError
from .events import Event

# The host sends a comment every 15 seconds, so a stream that is silent for longer has broken.
LONGEST_SILENCE = 45.0


class Feed:
    def __init__(self, link: Link, thread: str, after: int, *, has_reached_host: bool) -> None:
        self._link, self._path, self._last_id = link, f"{thread}/events", after
        # A host that has never answered is more likely a wrong URL than a restart.
        self._has_reached_host = has_reached_host
        self._failing_since: float | None = None
        self._failures = 0

    async def events(self) -> AsyncGenerator[Event, None]:
        while True:
            try:
                async with aclosing(self._connection()) as events:
                    async for event in events:
                        self._failures = 0
                        yield event
            except TenonError as error:
                await self._link.io.sleep(self._pause_or_raise(error))

    async def _connection(self) -> AsyncGenerator[Event, None]:
        headers = {"Accept": "text/event-stream", "Last-Event-ID": str(self._last_id)}
        request = Request("GET", self._path, headers=headers, silence=LONGEST_SILENCE)
        async with self._link.stream(request) as response:
            self._has_reached_host, self._failing_since = True, None
            # The host limits its messages, some of which pass the library's usual limit.
            source = httpx2.EventSource(response, max_event_size=None)
            try:
                async for frame in self._link.io.frames(source):
                    event = event_of(frame)
                    if "id" in event:
                        self._last_id = event["id"]
                    yield event
            except httpx2.SSEError as cause:
                raise UnexpectedAnswerError(response.status_code, str(cause)) from cause
        raise ConnectionFailedError(f"{self._link.url} ended the stream")

    def _pause_or_raise(self, error: TenonError) -> float:
        now, pause = time.monotonic(), pause_after(error, self._failures)
        self._failing_since = self._failing_since or now
        self._failures += 1
        # A token that ends in mid-stream is renewed when the next connection is refused.
        has_expired = isinstance(error, UnauthorizedError) and error.status is None
        could_mend = self._has_reached_host and (is_passing(error) or has_expired)
        if not could_mend or now + pause - self._failing_since > self._link.patience:
            raise error
        return pause


def event_of(frame: httpx2.ServerSentEvent) -> Event:
    if frame.event == "error":
        raise error_in(frame.data, None) or UnexpectedAnswerError(200, frame.data)
    with suppress(ValueError):
        if isinstance(data := json.loads(frame.data), dict):
            absent = {"text": "", "reasoning": ""} if frame.event == "delta" else {}
            return cast(Event, {"type": frame.event, **absent, **data})
    raise UnexpectedAnswerError(200, frame.data)
