"""A backup takes a cluster's data to one machine, and from there into another cluster."""

import random
import shutil
from pathlib import Path
from typing import Any

from host_process import eventually
from nodes import Node, http, lend_cache, node_of, running
from servers import Servers


def calls_of(node: Node, tool: str) -> list[Any]:
    """A search ends its page after a second, whatever it has found."""
    path = f"calls?name={tool}&limit=500"
    page = node.ask("GET", path)
    entries: list[Any] = page["entries"]
    while page["older"]:
        page = node.ask("GET", f"{path}&before={page['older']}")
        entries = page["entries"] + entries
    return entries


def contents(node: Node) -> dict[str, Any]:
    threads = list(node.pages("threads", "threads"))
    return {
        "grants": node.ask("GET", "plugins"),
        "tokens": node.ask("GET", "tokens"),
        "devices": [it["key"] for it in node.ask("GET", "devices")["devices"]],
        "spent": node.ask("GET", "budgets"),
        "threads": threads,
        "transcript": node.ask("GET", f"threads/{threads[0]['id']}/export"),
        "file": node.send("GET", "files/moved").text,
        "blob": node.ledger("blob", name="moved"),
        "found": [it["key"] for it in node.ledger("search", vector=[1, 0, 0])],
        "calls": calls_of(node, "time_now"),
    }


def test_all_data_moves_out_and_in(nodes: list[Node], servers: Servers, tmp_path: Path) -> None:
    a, b, c = nodes
    thing = {"put_with_vector": ["moved", {"text": "crates"}, [1, 0, 0]]}
    a.ledger("write", steps=[thing, {"keep": ["moved", "a blob"]}])
    a.ask("PUT", "files/moved", b"a file")
    thread = b.ask("POST", "threads", {"agent": "clerk", "message": {"text": "Hello"}})["id"]
    with c.follow(f"threads/{thread}/events") as events:
        next(name for name, _ in events if name == "run_ended")
    expected, key = contents(a), a.data / "shared/master.key"
    assert (expected["file"], expected["blob"], expected["found"]) == (
        "a file",
        "a blob",
        ["moved"],
    )
    b.tenon(f"backup {tmp_path}/cluster.tar.gz")

    alone = Node(tmp_path / "alone", {})
    shutil.copy(key, alone.data)
    lend_cache(a, alone)
    alone.tenon(f"restore {tmp_path}/cluster.tar.gz")
    with running(alone):
        assert contents(alone) == expected
        alone.tenon(f"backup {tmp_path}/alone.tar.gz")

    node = node_of(servers, "second", tmp_path / "node", tmp_path / "shared")
    shutil.copy(key, tmp_path / "shared")
    lend_cache(a, node)
    node.tenon(f"restore {tmp_path}/alone.tar.gz")
    assert "holds data already" in node.run(f"restore {tmp_path}/alone.tar.gz").stderr
    with running(node):
        assert contents(node) == expected


def test_a_cluster_takes_one_backup_at_a_time(nodes: list[Node], tmp_path: Path) -> None:
    a, b, _ = nodes
    # More than the sockets' buffers hold.
    a.ask("PUT", "files/ballast", random.Random(1).randbytes(32 << 20))
    headers = {"Authorization": f"Bearer {a.token}"}
    with http.stream("POST", a.locate("/v1/backups"), headers=headers) as unread:
        assert unread.is_success
        assert "another backup" in b.run(f"backup {tmp_path}").stderr
    a.ask("DELETE", "files/ballast")
    eventually(lambda: b.run(f"backup {tmp_path}").returncode == 0)
