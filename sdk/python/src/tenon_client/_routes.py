"""The way to routes that have no method of their own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._answers import value_of
from ._link import Query, Request
from ._modes import Handle, Mode, operation


class Routes(Handle[Mode]):
    @operation
    async def request(
        self,
        method: str,
        path: str,
        *,
        query: Query | None = None,
        json: Any = None,
        content: bytes | str | Path | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        """Any route beneath this handle. Gives its JSON, None for no body, and otherwise bytes.

        `path` is sent as it is, so quote the names in it.
        """
        if not path.startswith("/"):
            raise ValueError(f"a path begins with a slash, and {path!r} does not")
        request = Request(
            method.upper(),
            self._path + path,
            query=query or {},
            headers=headers or {},
            json=json,
            content=content,
        )
        response = await self._link.fetch(request)
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        return value_of(response) if is_json and response.content else response.content or None
