"""The limits of docs/edge.md on connections."""

import json
import os
import re
import secrets
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from http.client import IncompleteRead
from pathlib import Path

import pytest
from clock import Clock
from tap import Tap

from capped import capped
from client import Client, assert_refused, ok
from host_process import eventually
from hosts import Host
from stated import MIB, Stated
from upstream import running
from wire import Connection

WINDOW = Stated(
    "edge.md | one connection | 128 KiB on its way, each way, which at 20 ms to the host is 6 MB/s"
)
STALL = Stated("edge.md | one connection | 5 minutes")
FIRST_BYTE = Stated("edge.md | one connection | 10 s")
REFUSED = Stated("edge.md | connections that are being refused | 1,024")

MARGIN = 5
"""For the real seconds that pass meanwhile."""
SECRET = secrets.token_hex(32)
LARGE = 32 * MIB
"""More than the sockets' buffers hold."""


@contextmanager
def edge(folder: Path, *flags: str, **settings: str) -> Iterator[tuple[Host, str]]:
    """Also gives the address for its host."""
    ports = [f"--{it}=127.0.0.1:0" for it in ["listen", "tunnel-listen"]]
    command = [os.environ["TENON_BIN"], "edge", "--json", *ports, *flags]
    log, settings = folder / "edge.log", settings | {"TENON_EDGE_SECRET": SECRET}
    with (
        log.open("w") as out,
        subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, stderr=out) as process,
    ):
        try:
            assert process.stdout
            told = json.loads(process.stdout.readline())
            yield Host(told["url"], "", process.pid, log), told["tunnel"].removeprefix("http://")
        finally:
            process.kill()


def through(held: ExitStack, front: Host, tunnel: str) -> Client:
    """The administrator of a new host behind that edge, which has the file `large`."""
    host = capped(front.log.parent, f"--edge=http://{tunnel}", TENON_EDGE_SECRET=SECRET)
    direct = held.enter_context(host)
    ok(direct.send("PUT", "files/large", bytes(LARGE)))
    client = replace(direct, host=front)
    eventually(lambda: client.get("/readyz").is_success)
    return client


def unsent(connection: Connection) -> int:
    """The bytes that the other end's socket holds for it."""
    ports = connection.address.port, connection.socket.getsockname()[1]
    line = r":{:04X} \w+:{:04X} 01 (\w+):".format(*ports)
    found = re.search(line, Path("/proc/net/tcp").read_text())
    assert found
    return int(found[1], 16)


def stalled_download(held: ExitStack, client: Client) -> Connection:
    def has_stalled() -> bool:
        before = unsent(connection)
        for _ in range(20):
            assert client.get("/readyz").is_success
        return 0 < before == unsent(connection)

    connection = held.enter_context(Connection(client))
    # The kernel enlarges only a buffer whose size is not set.
    connection.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65_536)
    connection.head("GET", "files/large", 0)
    eventually(has_stalled)
    return connection


def test_a_connection_that_sends_nothing_ends(tmp_path: Path) -> None:
    clock = Clock(tmp_path / "offset")
    with edge(tmp_path, **clock.settings) as (front, _), Connection(Client(front, None)) as idle:
        clock.advance(front, 0)
        clock.advance(front, FIRST_BYTE.number - MARGIN)
        assert not idle.has_answer()
        clock.advance(front, MARGIN + 1)
        eventually(idle.has_answer, seconds=MARGIN)
        assert idle.socket.recv(1) == b""


def test_a_connection_that_takes_nothing_ends(tmp_path: Path, held: ExitStack) -> None:
    clock = Clock(tmp_path / "offset")
    front, tunnel = held.enter_context(edge(tmp_path, **clock.settings))
    client = through(held, front, tunnel)
    late, too_late = (stalled_download(held, client) for _ in range(2))
    clock.advance(front, STALL.number - 4 * MARGIN)
    assert len(late.reply().content) == LARGE
    clock.advance(front, 4 * MARGIN + 1)
    with pytest.raises(IncompleteRead):
        too_late.reply()


def test_only_so_much_is_on_its_way(tmp_path: Path, held: ExitStack) -> None:
    front, tunnel = held.enter_context(edge(tmp_path))
    tap = held.enter_context(running(Tap(tunnel)))
    client = through(held, front, tap.address)
    download, upload = (held.enter_context(Connection(client)) for _ in range(2))
    download.head("GET", "files/large", 0)
    upload.head("PUT", "files/other", WINDOW.number)
    upload.socket.sendall(bytes(WINDOW.number))
    eventually(lambda: min(tap.most()) >= WINDOW.number)
    assert client.get("/readyz").is_success
    assert tap.most() == [WINDOW.number] * 2


def test_a_full_edge_tells_only_so_many_why(tmp_path: Path, held: ExitStack) -> None:
    front, _ = held.enter_context(edge(tmp_path, "--max-connections=1"))
    client = Client(front, None)
    *_, last, surplus = (held.enter_context(Connection(client)) for _ in range(REFUSED.number + 2))
    assert surplus.socket.recv(1) == b""
    last.head("GET", "/readyz", 0)
    assert_refused(last.reply(), 503, "full")
