"""The two clients."""

from collections.abc import Awaitable, Callable
from typing import Self, cast

import httpx2

from . import types
from ._io import AsyncIo, BlockingIo
from ._link import Link
from ._modes import Async, Mode, Sync, operation
from ._routes import Routes
from .workspace import Workspace

RETRIES = 3
PATIENCE = 300.0


class Client(Routes[Mode]):
    def workspace(self, name: str = "default") -> Workspace[Mode]:
        return Workspace(self._link, name)

    @operation
    async def me(self) -> types.Identity:
        """Who holds the token, and their roles."""
        return cast(types.Identity, await self._link.ask("GET", "/v1/me"))

    @operation
    async def close(self) -> None:
        """Closes its connections. An HTTP client that it was given stays open."""
        await self._link.io.close()


class Tenon(Client[Sync]):
    """A client whose methods block. Threads may share one.

    Args:
        url: The host's, such as `http://127.0.0.1:7878`.
        token: A token, or a function that gives one. That is called again after a 401.
        retries: How often a request is repeated, where that is safe.
        patience: For how many seconds a stream that has broken tries to reconnect.
        http: For other timeouts, certificates or proxies.
    """

    def __init__(
        self,
        url: str,
        token: str | Callable[[], str],
        *,
        retries: int = RETRIES,
        patience: float = PATIENCE,
        http: httpx2.Client | None = None,
    ) -> None:
        super().__init__(Link(url, token, BlockingIo(http), retries, patience), "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


class AsyncTenon(Client[Async]):
    """`Tenon` for asyncio. The function that gives tokens may be async."""

    def __init__(
        self,
        url: str,
        token: str | Callable[[], str | Awaitable[str]],
        *,
        retries: int = RETRIES,
        patience: float = PATIENCE,
        http: httpx2.AsyncClient | None = None,
    ) -> None:
        super().__init__(Link(url, token, AsyncIo(http), retries, patience), "")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self.close()
