"""What only `AsyncTenon` does."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from random import Random

import httpx2
import pytest
from tenon_client import Async, AsyncTenon, Tenon, Workspace

from host import Host
from model import ENDLESS, USUAL_REPLY

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture
async def workspace(host: Host, name: str, token: str) -> AsyncIterator[Workspace[Async]]:
    """With one connection, so that a request fails if a stream has kept that."""
    limits, timeout = httpx2.Limits(max_connections=1), httpx2.Timeout(60, pool=3)
    async with httpx2.AsyncClient(limits=limits, timeout=timeout, trust_env=False) as http:
        yield AsyncTenon(host.url, token, http=http, retries=0).workspace(name)


async def test_a_file_goes_up_and_down(workspace: Workspace[Async], tmp_path: Path) -> None:
    content, local = Random(2).randbytes(1_000_000), tmp_path / "large"
    local.write_bytes(content)
    await workspace.files.put("async.bin", local)
    assert b"".join([piece async for piece in workspace.files.stream("async.bin")]) == content


async def test_a_stream_that_is_left_frees_its_connection(workspace: Workspace[Async]) -> None:
    thread = await workspace.agent("helper").start()
    async for event in thread.chat(ENDLESS):
        if event["type"] == "delta":
            break
    latest = (await thread.get())["last_event"]
    events = thread.events(after=latest)
    assert [(await anext(events))["type"] for _ in range(2)] == ["reset", "delta"]
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(anext(events), 0.1)
    run = (await thread.cancel())["run"]
    assert run is not None
    assert run["status"] == "cancelled"


async def test_requests_that_are_refused_together_share_a_token(host: Host, token: str) -> None:
    tokens = ["unused", token, "stale"]

    async def renew() -> str:
        await asyncio.sleep(0)
        return tokens.pop()

    async with AsyncTenon(host.url, renew) as tenon:
        await asyncio.gather(*(tenon.me() for _ in range(10)))
    assert tokens == ["unused"]


async def test_the_blocking_client_works_in_a_loop(host: Host, name: str, token: str) -> None:
    """As in a notebook."""
    with Tenon(host.url, token) as tenon:
        events = tenon.workspace(name).agent("helper").start().chat("Hello")
        assert "".join(it["text"] for it in events if it["type"] == "delta") == USUAL_REPLY
