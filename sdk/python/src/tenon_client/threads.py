"""One conversation with an agent."""

from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from typing import Any, cast

from . import types
from ._feed import ThreadFeed
from ._link import Link, Request, new_key
from ._modes import Handle, Mode, iteration, operation
from ._paths import segment
from ._turn import Turn
from .events import Event


class Thread(Handle[Mode]):
    def __init__(self, link: Link, workspace: str, id: str) -> None:
        super().__init__(link, f"{workspace}/threads/{segment(id)}")
        self.id = id

    @iteration
    async def chat(
        self,
        text: str,
        *,
        attachments: Iterable[types.Attachment] = (),
        mode: types.SendMode | None = None,
        key: str | None = None,
    ) -> AsyncGenerator[Event, None]:
        """Sends when the loop begins, and gives the events of that message's run, to `run_ended`.

        The deltas of a reply add up to all of it. To leave the loop does not stop the run.
        """
        receipt = await self._send(text, attachments, mode, key)
        feed = ThreadFeed(self._link, self._path, receipt["after"], has_reached_host=True)
        turn = Turn(receipt["id"])
        async with aclosing(feed.events()) as events:
            async for event in events:
                for own in turn.take(event):
                    yield own
                if turn.has_ended:
                    return

    @operation
    async def send(
        self,
        text: str,
        *,
        attachments: Iterable[types.Attachment] = (),
        mode: types.SendMode | None = None,
        key: str | None = None,
    ) -> types.Receipt:
        """Returns once the message is stored. The same message with the same `key` is sent once."""
        return await self._send(text, attachments, mode, key)

    @iteration
    def events(self, *, after: int = 0) -> AsyncGenerator[Event, None]:
        """All that follows the event with that id, as the host sends it, and with no end."""
        return ThreadFeed(self._link, self._path, after, has_reached_host=False).events()

    @iteration
    async def messages(
        self, *, page_size: int | None = None
    ) -> AsyncGenerator[types.ThreadMessage, None]:
        """Newest first."""
        before = None
        while True:
            page: types.Messages = await self._link.ask(
                "GET", f"{self._path}/messages", before=before, limit=page_size
            )
            for message in reversed(page["messages"]):
                yield message
            if (before := page.get("next")) is None:
                return

    @operation
    async def blob(self, digest: str) -> bytes:
        """An attachment, or the whole of a long result, by a part's `blob`."""
        request = Request("GET", f"{self._path}/blobs/{segment(digest)}")
        return (await self._link.fetch(request)).content

    @operation
    async def get(self) -> types.Thread:
        return await self._ask("GET")

    @operation
    async def rename(self, title: str) -> types.Thread:
        return await self._ask("PATCH", json={"title": title})

    @operation
    async def cancel(self) -> types.Thread:
        """Stops the run that is under way: its model, its tools and its sub-agents."""
        return await self._ask("POST", "/cancel")

    @operation
    async def retry(self) -> types.Thread:
        """Goes on from where a run failed or was cancelled."""
        return await self._ask("POST", "/retry")

    @operation
    async def export(self) -> types.Transcript:
        return cast(types.Transcript, await self._link.ask("GET", f"{self._path}/export"))

    @operation
    async def delete(self) -> None:
        await self._link.ask("DELETE", self._path)

    async def _send(
        self,
        text: str,
        attachments: Iterable[types.Attachment],
        mode: types.SendMode | None,
        key: str | None,
    ) -> types.Receipt:
        message: types.NewMessage = {"text": text, "attachments": list(attachments), "mode": mode}
        request = Request("POST", f"{self._path}/messages", json=message, key=key or new_key())
        return cast(types.Receipt, await self._link.value(request))

    async def _ask(self, method: str, action: str = "", json: Any = None) -> types.Thread:
        return cast(types.Thread, await self._link.ask(method, self._path + action, json))
