"""A peer that gets out only through coturn, with the credentials that the host gives it."""

import json
import secrets
import shutil
import socket
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import on_webrtc
import pytest
from aiortc import RTCIceServer
from errands import copy_a_file, ping
from plain_http import request

from host import Host, started, wait_until
from turns import SCRIPTED, Conversation

SECRET = secrets.token_hex(16)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def coturn(tmp_path_factory: pytest.TempPathFactory) -> Iterator[int]:
    """Its port."""
    if not shutil.which("turnserver"):
        pytest.skip("needs turnserver, of the package coturn")
    folder = tmp_path_factory.mktemp("coturn")
    # It cannot be asked to take a free port.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"""
        listening-ip=127.0.0.1 listening-port={port} relay-ip=127.0.0.1 relay-threads=1
        use-auth-secret static-auth-secret={SECRET} realm=tenon.test
        denied-peer-ip=0.0.0.0-255.255.255.255 allowed-peer-ip=127.0.0.1 allow-loopback-peers
        no-cli no-tls no-dtls no-rfc5780 log-file=stdout pidfile=pid userdb=users
    """
    command = ["turnserver", "-n", *(f"--{each}" for each in settings.split())]
    with (folder / "log").open("w") as log, started(command, cwd=folder, stdout=log, stderr=log):
        wait_until(lambda: is_listening(port), (folder / "log").read_text)
        yield port


@pytest.fixture(scope="module")
def host(coturn: int, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Host]:
    host = Host(tmp_path_factory.mktemp("relayed"), TENON_TURN_SECRET=SECRET)
    with host.running(f"--ice-server=turn:127.0.0.1:{coturn}"):
        yield host


@pytest.fixture
def server(host: Host) -> RTCIceServer:
    with request("GET", host.origin + on_webrtc.PATH) as reply:
        [given] = json.load(reply)["ice_servers"]
    assert given["credential"] != SECRET
    return RTCIceServer(**given)


def test_calls_a_file_and_speech_go_through_it(host: Host, server: RTCIceServer) -> None:
    with host.page(partial(on_webrtc.dial, relays=[server])) as peer:
        assert {kind for _, _, kind in on_webrtc.candidates(peer.link.offer)} == {"relay"}
        ping(peer, 200)
        copy_a_file(peer, 300_000)
    with host.device(partial(on_webrtc.dial, relays=[server], track=True)) as peer:
        Conversation(peer, SCRIPTED).ask_the_question()


def test_another_password_gets_no_way_out(server: RTCIceServer) -> None:
    with closing(on_webrtc.Link(relays=[replace(server, credential="guessed")])) as link:
        link.make_offer()
    assert not on_webrtc.candidates(link.offer)
