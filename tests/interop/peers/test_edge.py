"""A device that can reach only `tenon edge`. The three are in namespaces of their own:

device 203.0.113.2 ── 203.0.113.1 edge 198.51.100.1 ── 198.51.100.2 host
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import on_webrtc
import on_websocket
import pytest
from errands import copy_a_file, ping
from namespaces import Namespace
from plain_http import request

from host import Host, started, wait_until
from script import ANSWER, QUESTION
from turns import SCRIPTED, Conversation

DEVICE, EDGE = "203.0.113.2", "203.0.113.1"
TUNNEL, HOST = "198.51.100.1", "198.51.100.2"
SECRET = secrets.token_hex(32)


class Network(NamedTuple):
    device: Namespace
    edge: Namespace
    host: Namespace


@pytest.fixture(scope="module")
def network() -> Iterator[Network]:
    if sys.platform != "linux" or not shutil.which("ip"):
        pytest.skip("needs Linux, and ip of the package iproute2")
    with ExitStack() as stack:
        try:
            network = Network(*(stack.enter_context(closing(Namespace())) for _ in range(3)))
        except PermissionError as error:
            pytest.skip(f"needs the right to make network namespaces: {error}")
        network.device.join(DEVICE, network.edge, EDGE)
        network.edge.join(TUNNEL, network.host, HOST)
        yield network


@pytest.fixture(scope="module")
def edge(network: Network) -> Iterator[Any]:
    """Its `url` and its `tunnel`."""
    flags = f"--listen={EDGE}:0", f"--tunnel-listen={TUNNEL}:0", "--json"
    command = [os.environ["TENON_BIN"], "edge", *flags]
    with ExitStack() as stack:
        with network.edge.entered():
            edge = started(command, env={"TENON_EDGE_SECRET": SECRET}, stdout=subprocess.PIPE)
            output = stack.enter_context(edge).stdout
        assert output
        yield json.loads(output.readline())


@pytest.fixture(scope="module")
def host(network: Network, edge: Any, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Host]:
    def edge_has_its_host() -> bool:
        with network.device.entered(), request("GET", f"{edge['url']}/readyz") as reply:
            return reply.status == 200

    host = Host(tmp_path_factory.mktemp("hidden"), network.host.entered, TENON_EDGE_SECRET=SECRET)
    with host.running(
        f"--edge={edge['tunnel']}", f"--public-url={edge['url']}", listen=f"{HOST}:0"
    ):
        wait_until(edge_has_its_host, host.log.read_text)
        host.origin = edge["url"]
        yield host


@pytest.fixture(autouse=True)
def on_the_device(network: Network, host: Host) -> Iterator[None]:
    with network.device.entered():
        yield


def test_the_device_cannot_reach_the_host(network: Network, host: Host) -> None:
    for kind in socket.SOCK_STREAM, socket.SOCK_DGRAM:
        with network.edge.entered(), socket.socket(type=kind) as from_the_edge:
            from_the_edge.connect(host.socket_address)
        with socket.socket(type=kind) as direct, pytest.raises(OSError, match="unreachable"):
            direct.connect(host.socket_address)


def test_http_and_a_stream_of_events(host: Host) -> None:
    threads = f"{host.origin}/v1/workspaces/default/threads"
    with request("GET", threads) as refused:
        assert refused.status == 401
    fields = {"authorization": f"Bearer {host.token}", "content_type": "application/json"}
    with request("POST", threads, b'{"agent": "helper"}', **fields) as created:
        thread = f"{threads}/{json.load(created)['id']}"
    # The stream is open before there is a message, so the edge has to pass events on as they come.
    with request("GET", f"{thread}/events", None, **fields) as stream:
        assert stream.headers["Content-Type"].startswith("text/event-stream")
        message = json.dumps({"text": QUESTION}).encode()
        with request("POST", f"{thread}/messages", message, **fields) as sent:
            assert sent.status in range(200, 300), sent.read()
        events = b"".join(takewhile(lambda line: line != b"event: run_ended\n", stream))
    assert ANSWER in events.decode()


def test_calls_on_a_websocket(host: Host) -> None:
    with host.device(on_websocket.dial) as peer:
        ping(peer, 200)


def test_calls_and_a_file_on_webrtc(host: Host) -> None:
    with host.page(partial(on_webrtc.dial, address=DEVICE)) as peer:
        assert {address for address, _, _ in on_webrtc.candidates(peer.link.answer)} == {EDGE}
        ping(peer, 200)
        copy_a_file(peer, 1 << 20)


def test_speech_on_a_track(host: Host) -> None:
    with host.device(partial(on_webrtc.dial, address=DEVICE, track=True)) as peer:
        Conversation(peer, SCRIPTED).ask_the_question()
