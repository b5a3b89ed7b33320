"""What docs/scaling.md builds on: the cost of devices and of changes among three nodes."""

import re
import signal
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import on_websocket
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from peer import Peer

from host_process import eventually
from nodes import Node, node_of, running
from servers import Servers

RUNS = 5
CHANGES = 60
IMPORTED_AT_ONCE = 2000
KNOWN = 100_000
CONNECTED = 4000
# Long enough for the allocator to give back what it no longer needs.
REST = 5


def seconds_for(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def heap_of(node: Node) -> int:
    """Its resident bytes that are no file's."""
    assert node.process
    time.sleep(REST)
    status = Path(f"/proc/{node.process.pid}/status").read_text()
    return int(re.findall(r"RssAnon:\s+(\d+) kB", status)[0]) * 1024


def new_keys(count: int) -> list[Ed25519PrivateKey]:
    return [Ed25519PrivateKey.generate() for _ in range(count)]


def add(node: Node, keys: list[Ed25519PrivateKey]) -> None:
    devices = [{"key": key.public_key().public_bytes_raw().hex()} for key in keys]
    assert len(node.ask("POST", "devices", {"devices": devices})["added"]) == len(keys)


def changes_a_second(nodes: list[Node]) -> float:
    with ThreadPoolExecutor(len(nodes)) as clients:
        batches = [[key] for key in new_keys(CHANGES)]
        return CHANGES / seconds_for(lambda: list(clients.map(add, cycle(nodes), batches)))


def restart(node: Node) -> float:
    node.stop(signal.SIGTERM)
    return seconds_for(node.start)


def measure_connected(holder: Node, other: Node, keys: list[Ed25519PrivateKey]) -> None:
    before = heap_of(holder), heap_of(other)
    with ExitStack() as links:
        for key in keys:
            peer = Peer(links.enter_context(on_websocket.dial(holder.url)))
            peer.hello(key, patience=3600)
            last = peer.event("welcome")["name"]
        eventually(lambda: other.ask("GET", f"devices/{last}")["connection"])
        after = heap_of(holder), heap_of(other)
    for where, old, new in zip(["on its node", "on each other"], before, after, strict=True):
        print(f"a device on a WebSocket, bytes {where}: {(new - old) / len(keys):,.0f}")


def measure(a: Node, b: Node, c: Node) -> None:
    rate = statistics.median(changes_a_second([a, b, c]) for _ in range(RUNS))
    print(f"changes a second: {rate:,.0f}")

    empty_start, empty_heap = restart(c), heap_of(c)
    keys = new_keys(KNOWN)
    waiting = iter(keys)
    batches = iter(lambda: list(islice(waiting, IMPORTED_AT_ONCE)), [])
    took = [seconds_for(partial(add, a, batch)) for batch in batches]
    print(f"devices imported a second: {IMPORTED_AT_ONCE / statistics.median(took):,.0f}")
    print(f"a start, seconds: {empty_start:.1f}, and with {KNOWN:,} devices: {restart(c):.1f}")
    print(f"a known device, bytes on each node: {(heap_of(c) - empty_heap) / KNOWN:,.0f}")

    measure_connected(a, b, keys[:CONNECTED])


def main() -> None:
    with tempfile.TemporaryDirectory() as name, Servers.running(folder := Path(name)) as servers:
        nodes = [node_of(servers, "main", folder / it, folder / "shared") for it in "abc"]
        with running(*nodes):
            measure(*nodes)


if __name__ == "__main__":
    main()
