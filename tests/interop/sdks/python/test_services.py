"""Services, through the `ledger` fixture."""

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import aclosing, closing
from itertools import islice
from typing import Any

import pytest
from tenon_client import AsyncTenon, Service, Tenon, Workspace, errors
from tenon_client.types import DeadLetter

from host import Host


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture
def workspace(host: Host) -> Iterator[Workspace]:
    """A new one for each test, so that its ledger is empty."""
    name = host.add_workspace()
    host.tenon("plugin", "install", os.environ["LEDGER_WASM"])
    host.tenon("enable", "ledger", "-w", name)
    with Tenon(host.url, host.add_token(name, "admin"), patience=60) as tenon:
        yield tenon.workspace(name)


@pytest.fixture
def ledger(workspace: Workspace) -> Service:
    return workspace.service("ledger")


def publishing(*topics: str, data: Any = None) -> dict[str, Any]:
    """The arguments of `write`."""
    return {"steps": [{"publish": [topic, data, "members"]} for topic in topics]}


def make_dead_letters(ledger: Service, count: int) -> list[DeadLetter]:
    """The ledger fails at them until it has the thing `key`."""
    ledger.call("write", publishing(*(f"ping.{n}" for n in range(count)), data={"needs": "key"}))
    deadline = time.monotonic() + 60
    while len(letters := list(ledger.dead_letters.list())) < count:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return letters


def test_a_service_is_listed_and_called(workspace: Workspace, ledger: Service) -> None:
    [listed] = workspace.services()
    assert listed["name"] == ledger.name
    assert "audit" in [method["name"] for method in listed["methods"]]
    assert ledger.call("open", {"accounts": ["1/a"], "points": 5}) is None
    assert ledger.call("audit", {"accounts": ["1/a", "1/b"]}) == {"1/a": 5, "1/b": None}


def test_a_call_that_fails_raises(workspace: Workspace, ledger: Service) -> None:
    with pytest.raises(errors.NotFoundError):
        ledger.call("absent")
    with pytest.raises(errors.NotFoundError):
        next(workspace.service("absent").events())
    with pytest.raises(errors.ToolFailedError, match="on purpose"):
        ledger.call("write", {"steps": [{"fail": "on purpose"}]})
    with pytest.raises(errors.ConnectionFailedError):
        ledger.call("hold", {"account": "1/a", "millis": 3000}, timeout=0.2)


def test_events_are_chosen_by_place_and_topic(ledger: Service) -> None:
    ledger.call("write", publishing("a.1", "b.1", "a.2", data="é"))
    first, second = islice(ledger.events(after=0, topic="a.*"), 2)
    assert (first["topic"], second["topic"], second["data"]) == ("a.1", "a.2", "é")
    assert next(ledger.events(after=first["id"]))["topic"] == "b.1"


def test_events_resume_after_a_restart(host: Host, ledger: Service) -> None:
    ledger.call("write", publishing("before"))
    with closing(ledger.events(after=0)) as events:
        assert next(events)["topic"] == "before"
        host.kill()
        host.revive()
        host.wait_until_ready()
        ledger.call("write", publishing("after"))
        assert next(events)["topic"] == "after"


def test_dead_letters_are_retried_or_discarded(ledger: Service) -> None:
    # More than a page.
    retried, discarded, *others = make_dead_letters(ledger, 110)
    assert retried.keys() == DeadLetter.__annotations__.keys()
    assert (retried["kind"], retried["attempts"]) == ("event", 2)
    assert "`key` is missing" in str(retried["error"])

    ledger.call("write", {"steps": [{"put": ["key", 1]}]})
    ledger.dead_letters.discard(discarded["id"])
    ledger.dead_letters.retry(retried["id"])
    deadline = time.monotonic() + 30
    while retried["name"] not in (heard := names_heard(ledger)):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert discarded["name"] not in heard
    assert list(ledger.dead_letters.list()) == others
    with pytest.raises(errors.NotFoundError):
        ledger.dead_letters.retry(discarded["id"])


def names_heard(ledger: Service) -> list[str]:
    return [it["value"]["name"] for it in ledger.call("find", {"collection": "heard"})["items"]]


@pytest.mark.anyio
async def test_the_async_client_does_the_same(host: Host, workspace: Workspace) -> None:
    letters = make_dead_letters(workspace.service("ledger"), 2)
    async with AsyncTenon(host.url, host.add_token(workspace.name, "admin")) as tenon:
        [listed] = await tenon.workspace(workspace.name).services()
        ledger = tenon.workspace(workspace.name).service(listed["name"])
        async with asyncio.timeout(30), aclosing(ledger.events()) as events:
            first = asyncio.ensure_future(anext(events))
            # Nothing tells when the stream has begun.
            while not first.done():
                await ledger.call("write", publishing("new"))
        assert first.result()["topic"] == "new"

        assert [letter async for letter in ledger.dead_letters.list()] == letters
        await ledger.call("write", {"steps": [{"put": ["key", 1]}]})
        await ledger.dead_letters.retry(letters[0]["id"])
        await ledger.dead_letters.discard(letters[1]["id"])
        assert [letter async for letter in ledger.dead_letters.list()] == []
