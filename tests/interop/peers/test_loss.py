"""WebRTC with 5% of the packets lost each way, those of the handshakes among them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

import on_webrtc
import pytest
from errands import copy_a_file, ping
from lossy_relay import LossyRelay

from host import Host
from turns import Conversation, Speech


@pytest.fixture(scope="module")
def relay() -> Iterator[LossyRelay]:
    with closing(LossyRelay(0.05)) as relay:
        yield relay


@pytest.fixture(scope="module")
def host(relay: LossyRelay, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Host]:
    host = Host(tmp_path_factory.mktemp("lossy"))
    with (
        host.running(f"--public-address=127.0.0.1:{relay.port}"),
        relay.leading_to(host.socket_address),
    ):
        yield host


@contextmanager
def losing_both_ways(relay: LossyRelay) -> Iterator[None]:
    before = relay.lost.copy()
    yield
    assert (relay.lost - before).keys() == {"up", "down"}


def test_calls(host: Host, relay: LossyRelay) -> None:
    with host.device(on_webrtc.dial) as peer, losing_both_ways(relay):
        assert on_webrtc.candidates(peer.link.answer) == {("127.0.0.1", relay.port, "host")}
        ping(peer, 2000)


def test_a_file(host: Host, relay: LossyRelay) -> None:
    with host.page(on_webrtc.dial) as peer, losing_both_ways(relay):
        copy_a_file(peer, 500_000)


def test_speech(host: Host, relay: LossyRelay, speech: Speech) -> None:
    with (
        host.device(partial(on_webrtc.dial, track=True), speech.agent) as peer,
        losing_both_ways(relay),
    ):
        # Nothing sends sound again, and aiortc does not guess at what is lost.
        Conversation(peer, speech).ask_the_question(misheard=2)
