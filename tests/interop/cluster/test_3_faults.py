"""Each fault comes under load. `Load` then checks every write, trigger and run."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress

import httpx2
import pytest

from host_process import eventually
from load import Load
from nodes import Node
from outside import Outside
from servers import Servers


@pytest.fixture
def load(nodes: list[Node], outside: Outside) -> Load:
    return Load(nodes, outside)


def members(node: Node) -> set[str]:
    return {it["id"] for it in node.ask("GET", "/v1/nodes")["nodes"]}


def held_run(node: Node, text: str) -> str:
    """One that is sure to be in flight on `node`."""
    thread = node.ask("POST", "threads", {"agent": "clerk", "message": {"text": text}})["id"]
    with node.follow(f"threads/{thread}/events") as events:
        next(name for name, _ in events if name == "delta")
    return f"threads/{thread}"


def until_ended(events: Iterator[tuple[str, object]]) -> list[str]:
    names = []
    while "run_ended" not in names:
        names.append(next(events)[0])
    return names


def replies(node: Node, thread: str) -> list[str]:
    return [it["parts"][0]["text"] for it in node.ask("GET", f"{thread}/messages")["messages"][1:]]


def test_a_node_is_killed(nodes: list[Node], outside: Outside, load: Load) -> None:
    a, b, _ = nodes
    with load.running():
        thread, killed = held_run(b, "hold killed"), b.id
        with a.follow(f"{thread}/events") as events:
            b.stop(signal.SIGKILL)
            outside.released["hold killed"].set()
            assert "reset" in until_ended(events)
        # A node's list may be a second old.
        eventually(lambda: killed not in members(a))
        assert replies(a, thread) == ["first second"]
        load.until_flowing()
        b.start()


def test_a_node_is_frozen_past_its_lease(nodes: list[Node], outside: Outside, load: Load) -> None:
    a, b, c = nodes
    issued = a.ask("POST", "tokens", {"role": "member"})
    with load.running():
        thread, frozen = held_run(c, "hold frozen"), c.id
        load.reachable = [a, b]
        c.send_signal(signal.SIGSTOP)
        try:
            outside.released["hold frozen"].set()
            a.ask("DELETE", f"tokens/{issued['id']}")
            with b.follow(f"{thread}/events") as events:
                until_ended(events)
            eventually(lambda: frozen not in members(a))
        finally:
            c.send_signal(signal.SIGCONT)
        # It wakes with the whole reply to store, and a token that it takes to be valid.
        with suppress(httpx2.TransportError):
            assert c.send("GET", "tools", token=issued["token"]).status_code in (401, 503)
        eventually(c.is_ready)
        assert c.id != frozen
        assert replies(c, thread) == ["first second"]


def test_nats_is_restarted(
    nodes: list[Node], outside: Outside, servers: Servers, load: Load
) -> None:
    a, b, _ = nodes
    with load.running():
        thread, before = held_run(a, "hold nats"), members(a)
        with servers.nats.down(), b.follow(f"{thread}/events") as events:
            outside.released["hold nats"].set()
            until_ended(events)
            load.until_flowing()
    assert members(a) == before


def test_the_database_is_restarted(nodes: list[Node], servers: Servers, load: Load) -> None:
    with load.running():
        before = members(nodes[0])
        with servers.database.down():
            eventually(lambda: not any(node.is_ready() for node in nodes))
            assert nodes[0].send("POST", "tools/time_now", {}).status_code == 503
            assert nodes[0].send("GET", "/healthz").is_success
            # Longer than a lease, which must cost no node its place.
            time.sleep(7)
        eventually(lambda: all(node.is_ready() for node in nodes))
    assert members(nodes[0]) == before


def test_the_nodes_are_upgraded_one_at_a_time(nodes: list[Node], load: Load) -> None:
    with load.running():
        for node in nodes:
            load.reachable, old = [it for it in nodes if it != node], node.id
            assert node.stop(signal.SIGTERM) == 0
            # It has left, and so nobody waits for its lease to run out.
            eventually(lambda old=old: old not in members(load.reachable[0]), seconds=5)  # type: ignore[misc]
            node.binary = os.environ.get("NEXT_TENON_BIN", node.binary)
            node.start()
            load.reachable = list(nodes)
            load.until_flowing()
