"""Plugins that keep state, and have methods and events."""

from collections.abc import AsyncGenerator, Mapping
from typing import Any

from . import types
from ._feed import ServiceFeed
from ._link import Link, Request
from ._modes import Handle, Mode, iteration, operation
from ._paths import segment
from .tools import LONGEST_CALL


class DeadLetters(Handle[Mode]):
    """They take an admin."""

    @iteration
    async def list(self) -> AsyncGenerator[types.DeadLetter, None]:
        """Oldest first."""
        after = None
        while True:
            page = await self._link.ask("GET", self._path, after=after)
            for letter in page["letters"]:
                yield letter
            if (after := page.get("next")) is None:
                return

    @operation
    async def retry(self, id: str) -> None:
        """Has it delivered afresh, and does not wait for that."""
        await self._link.fetch(Request("POST", f"{self._path}/{segment(id)}/retry"))

    @operation
    async def discard(self, id: str) -> None:
        await self._link.fetch(Request("DELETE", f"{self._path}/{segment(id)}"))


class Service(Handle[Mode]):
    def __init__(self, link: Link, workspace: str, name: str) -> None:
        super().__init__(link, f"{workspace}/services/{segment(name)}")
        self.name = name
        self.dead_letters: DeadLetters[Mode] = DeadLetters(link, f"{self._path}/dead-letters")

    @operation
    async def call(
        self,
        method: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        timeout: float = LONGEST_CALL,  # noqa: ASYNC109 (a blocking caller has no other way)
    ) -> Any:
        """Gives the method's result. A call whose connection breaks is never repeated."""
        path = f"{self._path}/methods/{segment(method)}"
        request = Request("POST", path, json=dict(arguments or {}), silence=timeout)
        answer: types.CallResult = await self._link.value(request)
        return answer["result"]

    @iteration
    def events(
        self, *, after: int | None = None, topic: str | None = None
    ) -> AsyncGenerator[types.ServiceEvent, None]:
        """All that follow the event with that id, or by default the loop's start, with no end.

        `topic` is a glob pattern.
        """
        query = {"topic": topic}
        feed = ServiceFeed(self._link, self._path, after, has_reached_host=False, query=query)
        return feed.events()
