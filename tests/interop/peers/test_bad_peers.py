"""A WebRTC peer that misbehaves loses only its own connection, and leaves nothing behind."""

import random
import re
import socket
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from unittest import mock

import on_webrtc
import pytest
from errands import copy_a_file, ping
from frames import Frame, Kind, encode
from on_webrtc import LOSSY, RELIABLE, Link
from peer import TIMEOUT, Peer
from plain_http import request

from host import Host, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="counts descriptors in /proc")


class Neighbour:
    """A good peer, which also reads the metrics, so that doing so takes no connection."""

    def __init__(self, peer: Peer[Link]) -> None:
        self.peer, self.turn = peer, threading.Lock()

    def connections(self) -> int:
        with self.turn:
            metrics = self.peer.finish(self.peer.begin("GET /metrics")).body.decode()
        [count] = re.findall(r"^tenon_connections (\d+)$", metrics, re.MULTILINE)
        return int(count)

    def wait_until_alone(self) -> None:
        wait_until(lambda: self.connections() == 1, self.connections)

    def keep_calling(self, done: threading.Event) -> None:
        while not done.wait(0.05):
            with self.turn:
                ping(self.peer, 1)


def descriptors(host: Host) -> int:
    assert host.process
    return len(list(Path(f"/proc/{host.process.pid}/fd").iterdir()))


@pytest.fixture(scope="module")
def neighbour(host: Host) -> Iterator[Neighbour]:
    with host.page(on_webrtc.dial) as peer:
        copy_a_file(peer, 1 << 20)
        yield Neighbour(peer)


@pytest.fixture(autouse=True)
def no_harm_is_done(host: Host, neighbour: Neighbour) -> Iterator[None]:
    neighbour.wait_until_alone()
    before, done = descriptors(host), threading.Event()
    with ThreadPoolExecutor() as pool:
        calling = pool.submit(neighbour.keep_calling, done)
        yield
        done.set()
        calling.result()
    neighbour.wait_until_alone()
    wait_until(lambda: descriptors(host) <= before, lambda: (before, descriptors(host)))


def last_words(peer: Peer[Link]) -> str:
    message: str = peer.event("goodbye")["error"]["message"]
    with pytest.raises(ConnectionError):
        peer.read(TIMEOUT)
    return message


def test_an_offer_that_is_in_use(host: Host) -> None:
    with host.device(on_webrtc.dial) as peer:
        url = host.origin + on_webrtc.PATH
        with request("POST", url, peer.link.offer, content_type="application/sdp") as reply:
            assert reply.status == 409
        ping(peer, 1)


def test_an_offer_whose_connection_has_ended(host: Host, neighbour: Neighbour) -> None:
    with host.device(on_webrtc.dial) as peer:
        overheard = peer.link.offer
    neighbour.wait_until_alone()

    with closing(Link()) as impostor:
        impostor.make_offer()
        impostor.offer = overheard
        # With the offer's passwords for ICE, all that it lacks is the certificate's key.
        dtls: Any = impostor.connection.sctp and impostor.connection.sctp.transport
        ice = dtls.transport.iceGatherer._connection
        passwords = dict(re.findall(r"a=ice-(ufrag|pwd):(\S+)", overheard.decode()))
        ice._local_username, ice._local_password = passwords["ufrag"], passwords["pwd"]
        impostor.post_offer(host.origin)
        neighbour.wait_until_alone()
        assert ice._nominated
        assert not impostor.is_open()
        assert not impostor.arrivals


def test_an_oversized_frame(host: Host) -> None:
    with host.device(on_webrtc.dial) as peer:
        peer.send(Frame(Kind.CALL, 1, True, "ping", body=bytes(20_000)))
        assert "16384" in last_words(peer)


def test_a_message_over_the_size_in_the_answer(host: Host, neighbour: Neighbour) -> None:
    with host.device(on_webrtc.dial) as peer:
        [most] = re.findall(rb"a=max-message-size:(\d+)", peer.link.answer)
        sctp: Any = peer.link.connection.sctp
        # Otherwise aiortc refuses to send it.
        sctp._remote_max_message_size = 0
        first = sctp._local_tsn
        peer.send(Frame(Kind.CALL, 1, True, "ping", body=bytes(3 * int(most))))
        # Until the host has confirmed all of it. It sends no goodbye for this.
        wait_until(lambda: sctp._local_tsn != first and not sctp._outbound_queue)
        wait_until(lambda: not sctp._sent_queue)
        assert neighbour.connections() <= 2
        assert not peer.link.arrivals[RELIABLE, Kind.REPLY]


def test_a_text_message(host: Host) -> None:
    with host.device(on_webrtc.dial) as peer:
        peer.link.send_on(RELIABLE, "ping")
        assert "not text" in last_words(peer)


def test_a_call_on_the_lossy_channel(host: Host) -> None:
    with host.device(on_webrtc.dial) as peer:
        peer.link.send_on(LOSSY, encode(Frame(Kind.CALL, 1, True, "ping")))
        assert "only notes and sound" in last_words(peer)


def test_a_flood_of_calls(host: Host, neighbour: Neighbour) -> None:
    def is_answered_or_cut_off() -> bool:
        """Which of the two depends on how fast the peer takes the refusals."""
        with suppress(TimeoutError, ConnectionError):
            while True:
                peer.read(0)
        return all(call.over for call in calls) or neighbour.connections() == 1

    with host.device(on_webrtc.dial) as peer:
        calls = [peer.calls[peer.begin("ping")] for _ in range(5000)]
        wait_until(is_answered_or_cut_off)
    assert {call.status for call in calls if call.over} in ({200}, {200, 429})


def test_a_flood_of_packets_that_make_no_sense(host: Host) -> None:
    chance = random.Random(1)
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        for _ in range(20_000):
            stranger.sendto(chance.randbytes(chance.randrange(1200)), host.socket_address)
    with host.device(on_webrtc.dial) as peer:
        ping(peer, 1)


def test_a_peer_that_never_reads(host: Host, neighbour: Neighbour) -> None:
    def is_cut_off() -> bool:
        # It is never silent, so only what it has not taken can end it.
        peer.begin("GET files/copy.bin")
        return neighbour.connections() == 1

    with host.page(on_webrtc.dial, patience=3, window=1 << 24) as peer:
        assert neighbour.connections() >= 2
        with mock.patch.object(peer.link.connection.sctp, "_receive_data_chunk"):
            wait_until(is_cut_off)


def test_a_peer_that_vanishes(host: Host, neighbour: Neighbour) -> None:
    with host.page(on_webrtc.dial, patience=3) as peer:
        # While it is there, the host's pings keep it, with no code for them.
        peer.until(lambda: len(peer.events("ping")) >= 3)
        # The host is left with a file open, waiting for credit.
        peer.begin("GET files/copy.bin")
        peer.until(lambda: peer.link.arrivals[RELIABLE, Kind.REPLY])
        back = threading.Event()
        peer.link.loop.call_soon_threadsafe(back.wait)
        try:
            neighbour.wait_until_alone()
        finally:
            back.set()
