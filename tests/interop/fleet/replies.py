"""What the host answers, alike over HTTP and over the peer protocol."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable
from typing import Any


class Refused(Exception):
    """Its text is `CODE: MESSAGE`."""

    def __init__(self, body: bytes) -> None:
        error = json.loads(body)["error"]
        super().__init__(f"{error['code']}: {error['message']}")


async def race(*calls: Awaitable[Any]) -> tuple[list[Any], list[str]]:
    """Makes the calls at once. Gives the results, and the refusals."""
    results, refusals = [], []
    for outcome in await asyncio.gather(*calls, return_exceptions=True):
        if isinstance(outcome, Refused):
            refusals.append(str(outcome))
        elif isinstance(outcome, BaseException):
            raise outcome
        else:
            results.append(outcome)
    return results, refusals


def route_of(method: str) -> str:
    """Takes `SERVICE.METHOD`."""
    return "services/{}/methods/{}".format(*method.split("."))


async def events_in(stream: AsyncIterator[bytes]) -> AsyncIterator[Any]:
    """Each server-sent event's data."""
    rest = b""
    async for chunk in stream:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                yield json.loads(line.removeprefix(b"data:"))
