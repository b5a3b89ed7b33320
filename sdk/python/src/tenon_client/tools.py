"""A workspace's tools."""

from collections.abc import Mapping
from typing import Any, cast

from . import types
from ._link import Request
from ._modes import Handle, Mode, operation
from ._paths import segment

# Beyond the ten minutes that the host waits for an agent that is called as a tool.
LONGEST_CALL = 660.0


class Tools(Handle[Mode]):
    @operation
    async def list(self) -> list[types.ToolSpec]:
        listing: types.Tools = await self._link.ask("GET", self._path)
        return listing["tools"]

    @operation
    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        logs: bool = False,
        timeout: float = LONGEST_CALL,  # noqa: ASYNC109 (a blocking caller has no other way)
    ) -> types.CallResult:
        """A call whose connection breaks is never repeated. To leave it is to cancel it."""
        request = Request(
            "POST",
            f"{self._path}/{segment(name)}",
            query={"logs": logs or None},
            json=dict(arguments or {}),
            silence=timeout,
        )
        return cast(types.CallResult, await self._link.value(request))
