"""A thread's events, or a service's, across as many connections as it takes."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any, Generic, TypeVar, cast

import httpx2

from . import types
from ._answers import error_in
from ._link import Link, Query, Request
from ._retries import is_passing, pause_after
from .errors import ConnectionFailedError, TenonError, UnauthorizedError, UnexpectedAnswerError
from .events import Event

T = TypeVar("T")

# The host sends a comment every 15 seconds, so a stream that is silent for longer has broken.
LONGEST_SILENCE = 45.0


class Feed(ABC, Generic[T]):
    def __init__(
        self,
        link: Link,
        owner: str,
        after: int | None,
        *,
        has_reached_host: bool,
        query: Query | None = None,
    ) -> None:
        self._link, self._path, self._query = link, f"{owner}/events", query or {}
        self._last_id = None if after is None else str(after)
        # A host that has never answered is more likely a wrong URL than a restart.
        self._has_reached_host = has_reached_host
        self._failing_since: float | None = None
        self._failures = 0

    @abstractmethod
    def _take(self, frame: httpx2.ServerSentEvent) -> T | None:
        """Gives its event, if it has one, and notes where to resume."""

    async def events(self) -> AsyncGenerator[T, None]:
        while True:
            try:
                async with aclosing(self._connection()) as events:
                    async for event in events:
                        self._failures = 0
                        yield event
            except TenonError as error:
                await self._link.io.sleep(self._pause_or_raise(error))

    async def _connection(self) -> AsyncGenerator[T, None]:
        headers = {"Accept": "text/event-stream"}
        if self._last_id is not None:
            headers["Last-Event-ID"] = self._last_id
        request = Request(
            "GET", self._path, query=self._query, headers=headers, silence=LONGEST_SILENCE
        )
        async with self._link.stream(request) as response:
            self._has_reached_host, self._failing_since = True, None
            # The host limits its messages, some of which pass the library's usual limit.
            source = httpx2.EventSource(response, max_event_size=None)
            try:
                async for frame in self._link.io.frames(source):
                    if (event := self._take(frame)) is not None:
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


class ThreadFeed(Feed[Event]):
    def _take(self, frame: httpx2.ServerSentEvent) -> Event:
        event = event_of(frame)
        if "id" in event:
            self._last_id = str(event["id"])
        return event


class ServiceFeed(Feed[types.ServiceEvent]):
    def _take(self, frame: httpx2.ServerSentEvent) -> types.ServiceEvent | None:
        # The first frame has only an id, so that a break before the first event loses nothing.
        event = cast(types.ServiceEvent, data_of(frame)) if frame.data else None
        self._last_id = frame.id or self._last_id
        return event


def event_of(frame: httpx2.ServerSentEvent) -> Event:
    absent = {"text": "", "reasoning": ""} if frame.event == "delta" else {}
    return cast(Event, {"type": frame.event, **absent, **data_of(frame)})


def data_of(frame: httpx2.ServerSentEvent) -> dict[str, Any]:
    if frame.event == "error":
        raise error_in(frame.data, None) or UnexpectedAnswerError(200, frame.data)
    with suppress(ValueError):
        if isinstance(data := json.loads(frame.data), dict):
            return data
    raise UnexpectedAnswerError(200, frame.data)
