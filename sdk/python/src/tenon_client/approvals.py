"""Calls that wait for a person's consent."""

from typing import cast

from . import types
from ._modes import Handle, Mode, operation
from ._paths import segment


class Approvals(Handle[Mode]):
    @operation
    async def list(self) -> list[types.Approval]:
        """The open ones: all for an admin, and for others their own. Oldest first."""
        listing: types.Approvals = await self._link.ask("GET", self._path)
        return listing["approvals"]

    @operation
    async def get(self, id: str) -> types.Approval:
        return await self._ask("GET", id)

    @operation
    async def approve(self, id: str) -> types.Approval:
        """An agent's call runs at once, and any other when its caller repeats it."""
        return await self._ask("POST", id, "/approve")

    @operation
    async def deny(self, id: str) -> types.Approval:
        return await self._ask("POST", id, "/deny")

    async def _ask(self, method: str, id: str, action: str = "") -> types.Approval:
        path = f"{self._path}/{segment(id)}{action}"
        return cast(types.Approval, await self._link.ask(method, path))
