"""Runs, devices and services, each reached through a node that does not hold it."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any

import on_websocket
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from peer import Peer

from host_process import eventually
from nodes import Node
from outside import Outside


def begin(node: Node, text: str) -> str:
    return str(node.ask("POST", "threads", {"agent": "clerk", "message": {"text": text}})["id"])


def next_of(events: Iterator[tuple[str, Any]], wanted: str) -> Any:
    return next(data for name, data in events if name == wanted)


def test_a_reply_streams_word_by_word_on_every_node(nodes: list[Node], outside: Outside) -> None:
    a, b, c = nodes
    path = f"threads/{begin(a, 'hold 1')}"
    with b.follow(f"{path}/events") as early:
        assert next_of(early, "delta")["text"] == "first "
        with c.follow(f"{path}/events") as late:
            assert next_of(late, "delta")["text"] == "first "
            outside.released["hold 1"].set()
            for events in (early, late):
                assert next_of(events, "message")["message"]["parts"][0]["text"] == "first second"
                assert next_of(events, "run_ended")["run"]["status"] == "completed"
        # The next run has another owner.
        c.ask("POST", f"{path}/messages", {"text": "hold 2"})
        assert next_of(early, "delta")["text"] == "first "
        outside.released["hold 2"].set()
        assert next_of(early, "run_ended")["run"]["status"] == "completed"


def test_a_run_takes_a_large_message_and_a_cancellation_from_other_nodes(nodes: list[Node]) -> None:
    a, b, c = nodes
    path, long = f"threads/{begin(a, 'hold 3')}", "x" * 900_000
    with a.follow(f"{path}/events") as events:
        next_of(events, "delta")
    assert b.ask("POST", f"{path}/messages", {"text": long})["outcome"] == "queued"
    assert c.ask("PATCH", path, {"title": "Renamed"})["title"] == "Renamed"
    assert c.ask("POST", f"{path}/cancel")["run"]["status"] == "cancelled"
    said = [it["parts"][0]["text"] for it in b.ask("GET", f"{path}/messages")["messages"]]
    assert said == ["hold 3", "first ", long]
    b.ask("DELETE", path)
    assert a.send("GET", path).status_code == 404


def test_messages_to_one_thread_from_all_nodes_at_once_each_get_a_run(nodes: list[Node]) -> None:
    path = f"threads/{nodes[0].ask('POST', 'threads', {'agent': 'clerk'})['id']}"

    def send(number: int) -> None:
        nodes[number % 3].ask("POST", f"{path}/messages", {"text": f"number {number}"})

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(send, range(12)))
    with nodes[1].follow(f"{path}/events") as events:
        assert [next_of(events, "run_ended")["run"]["status"] for _ in range(12)] == [
            "completed"
        ] * 12
    said = [it["parts"][0]["text"] for it in nodes[2].ask("GET", f"{path}/messages")["messages"]]
    assert sorted(said[::2]) == sorted(f"number {number}" for number in range(12))


def test_a_call_waits_on_one_node_and_is_approved_on_another(
    nodes: list[Node], outside: Outside
) -> None:
    a, b, c = nodes
    a.tenon("policy ask books_add")
    with c.follow(f"threads/{begin(a, 'book approved')}/events") as events:
        for node in (b, c, a):
            approval = next_of(events, "approval_requested")["approval"]["id"]
            node.ask("POST", f"approvals/{approval}/approve")
        assert next_of(events, "run_ended")["run"]["status"] == "completed"
    b.ask("DELETE", "policy/books_add")
    assert outside.count("approved") == {f"approved-{step}": 1 for step in (1, 2, 3)}


def test_a_device_is_paired_called_and_blocked_through_other_nodes(nodes: list[Node]) -> None:
    a, b, c = nodes
    key = Ed25519PrivateKey.generate()
    with on_websocket.dial(a.url) as link, ThreadPoolExecutor(1) as pool:
        peer = Peer(link)
        peer.hello(key, pair=True, name="lamp")
        code = peer.event("pairing")["code"]
        assert [it["code"] for it in b.ask("GET", "pairings")["pairings"]] == [code]
        c.tenon(f"device pair {code} --owner administrator")
        peer.event("welcome")
        peer.tools["dim"] = lambda arguments: (200, {"result": arguments["to"] * 2})
        peer.ask("tools.declare", {"tools": [{"name": "dim", "description": "Dims it"}]})
        eventually(lambda: (b.ask("GET", "devices/lamp")["connection"] or {}).get("tools"))
        b.tenon("device accept lamp")

        called = pool.submit(c.ask, "POST", "tools/device-lamp_dim", {"to": 21})
        while not called.done():
            with suppress(TimeoutError):
                peer.read(0.1)
        assert called.result()["result"] == 42

        with on_websocket.dial(b.url) as second_link:
            second = Peer(second_link)
            second.hello(key)
            second.event("welcome")
            assert "connected again" in peer.event("goodbye")["error"]["message"]
            c.tenon("device block lamp")
            assert "blocked" in second.event("goodbye")["error"]["message"]
    eventually(lambda: all(it.ask("GET", "devices/lamp")["connection"] is None for it in nodes))


def test_a_service_has_the_same_data_and_events_on_every_node(nodes: list[Node]) -> None:
    a, b, c = nodes
    assert b.ledger("search", vector=[1, 1]) == []
    thing = {"put_with_vector": ["near", {"text": "lamps"}, [1, 2]]}
    a.ledger("write", steps=[thing, {"keep": ["note", "in the bucket"]}])
    assert [it["key"] for it in b.ledger("search", vector=[1, 1])] == ["near"]
    assert [it["key"] for it in c.ledger("search", text="lamp")] == ["near"]
    assert c.ledger("blob", name="note") == "in the bucket"
    assert not list(a.data.glob("services/**/*"))

    def publish(number: int) -> None:
        nodes[number % 3].ledger("write", steps=[{"publish": ["count", number, None]}])

    with c.follow("services/ledger/events") as events, ThreadPoolExecutor(6) as pool:
        list(pool.map(publish, range(18)))
        heard = [next(events)[1] for _ in range(18)]
    assert sorted(event["data"] for event in heard) == list(range(18))
    assert [event["id"] - heard[0]["id"] for event in heard] == list(range(18))


def test_a_migration_loses_no_write_of_another_node(nodes: list[Node], tmp_path: Path) -> None:
    a, b, c = nodes
    a.ledger("open", accounts=["before"], points=1)
    newer = Path(os.environ["LEDGER_WASM"]).read_bytes()
    (tmp_path / "ledger.wasm").write_bytes(newer.replace(b"data_version = 1", b"data_version = 2"))
    installed = Event()

    def write(node: Node) -> list[str]:
        keys: list[str] = []
        while not installed.is_set():
            keys.append(f"{node.address}/{len(keys)}")
            node.ledger("open", accounts=keys[-1:], points=0)
        return keys

    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(write, node) for node in (b, c)]
        try:
            said = json.loads(a.tenon("plugin install --json", str(tmp_path / "ledger.wasm")))
        finally:
            installed.set()
        keys = [key for writer in writers for key in writer.result()]
    assert said["previous"]
    assert [node.ledger("balance", account="before") for node in nodes] == [10] * 3
    for start in range(0, len(keys), 200):
        assert set(a.ledger("audit", accounts=keys[start : start + 200]).values()) == {0}
