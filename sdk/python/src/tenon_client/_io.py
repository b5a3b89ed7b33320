"""All that differs between the two clients.

The rest of the package is written once, as coroutines. Those of `BlockingIo` block and never
suspend, so a coroutine that awaits only them runs to its end in one step, with no event loop.
"""

import threading
import time
from collections.abc import (
    AsyncGenerator,
    AsyncIterator,
    Coroutine,
    Generator,
    Iterable,
)
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import anyio
import httpx2

T = TypeVar("T")

PIECE = 128 * 1024
TIMEOUT = httpx2.Timeout(60, connect=10)
# Each stream holds a connection for as long as it is followed, so a cap would starve requests.
LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=20)


class BlockingIo:
    def __init__(self, http: httpx2.Client | None) -> None:
        self.http = http or httpx2.Client(timeout=TIMEOUT, limits=LIMITS)
        self._owns_http = http is None
        self._lock = threading.Lock()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            work.send(None)
        except StopIteration as done:
            result: T = done.value
            return result
        work.close()
        raise TypeError("Tenon cannot await: use AsyncTenon")

    def iterate(self, items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
        try:
            with suppress(StopAsyncIteration):
                while True:
                    yield self.run(items.asend(None))
        finally:
            self.run(items.aclose())

    async def send(self, request: httpx2.Request) -> httpx2.Response:
        return self.http.send(request, stream=True)

    async def read(self, response: httpx2.Response) -> None:
        response.read()

    async def release(self, response: httpx2.Response) -> None:
        response.close()

    async def pieces(self, response: httpx2.Response) -> AsyncGenerator[bytes, None]:
        for piece in response.iter_bytes():
            yield piece

    async def frames(self, source: httpx2.EventSource) -> AsyncIterator[httpx2.ServerSentEvent]:
        for frame in source:
            yield frame

    def contents(self, path: Path) -> Iterable[bytes]:
        with path.open("rb") as file:
            while piece := file.read(PIECE):
                yield piece

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        with self._lock:
            yield

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def close(self) -> None:
        if self._owns_http:
            self.http.close()


class AsyncIo:
    def __init__(self, http: httpx2.AsyncClient | None) -> None:
        self.http = http or httpx2.AsyncClient(timeout=TIMEOUT, limits=LIMITS)
        self._owns_http = http is None
        self._lock = anyio.Lock()

    def run(self, work: T) -> T:
        return work

    def iterate(self, items: T) -> T:
        return items

    async def send(self, request: httpx2.Request) -> httpx2.Response:
        return await self.http.send(request, stream=True)

    async def read(self, response: httpx2.Response) -> None:
        await response.aread()

    async def release(self, response: httpx2.Response) -> None:
        await response.aclose()

    def pieces(self, response: httpx2.Response) -> AsyncIterator[bytes]:
        return response.aiter_bytes()

    def frames(self, source: httpx2.EventSource) -> AsyncIterator[httpx2.ServerSentEvent]:
        return aiter(source)

    async def contents(self, path: Path) -> AsyncIterator[bytes]:
        async with await anyio.open_file(path, "rb") as file:
            while piece := await file.read(PIECE):
                yield piece

    def alone(self) -> AbstractAsyncContextManager[None]:
        return self._lock

    async def sleep(self, seconds: float) -> None:
        await anyio.sleep(seconds)

    async def close(self) -> None:
        if self._owns_http:
            await self.http.aclose()


Io = BlockingIo | AsyncIo
