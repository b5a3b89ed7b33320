"""Waiting for one condition, and for many devices."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

TIMEOUT = 180
# Well below a workspace's 256 calls at once, past which a busy host answers 429.
AT_ONCE = 24

T = TypeVar("T")
R = TypeVar("R")


async def eventually(attempt: Callable[[], Awaitable[T]]) -> T:
    """The first result that is true."""
    async with asyncio.timeout(TIMEOUT):
        while True:
            if result := await attempt():
                return result
            await asyncio.sleep(0.1)


async def each(items: Iterable[T], act: Callable[[T], Awaitable[R]]) -> list[R]:
    """It lets all finish before it raises, so that nothing runs on into the next test."""
    places = asyncio.Semaphore(AT_ONCE)

    async def in_turn(item: T) -> R:
        async with places:
            return await act(item)

    tasks = [asyncio.create_task(in_turn(item)) for item in items]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]
