"""What only WebRTC has."""

import on_webrtc
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from frames import Frame, Kind
from peer import TIMEOUT, proof
from plain_http import request

from host import Host, wait_until


def test_a_signature_for_another_connection_is_refused(host: Host) -> None:
    with on_webrtc.dial(host.origin) as other:
        bindings = other.binding, "websocket"
    for binding in bindings:
        with host.connection(on_webrtc.dial) as peer:
            nonce = peer.event("challenge")["nonce"]
            signed = proof(Ed25519PrivateKey.generate(), "default", nonce, binding)
            peer.emit("hello", **signed, pair=True)
            assert "signature" in peer.event("goodbye")["error"]["message"]


def test_notes_on_the_lossy_channel_take_effect_and_get_no_reply(host: Host) -> None:
    def is_stored(reading: bytes) -> bool:
        # A note may be dropped, so each look sends it again.
        peer.send(Frame(Kind.NOTE, last=True, line="PUT files/reading.txt", body=reading))
        return peer.finish(peer.begin("GET files/reading.txt")).body == reading

    with host.page(on_webrtc.dial) as peer:
        wait_until(lambda: is_stored(b"20.5"))
        wait_until(lambda: is_stored(b"21.0"))
        peer.ask("ping")
        calls = next(peer.ids) // 2
        assert peer.link.arrivals[on_webrtc.RELIABLE, Kind.REPLY] == calls
        assert not peer.link.arrivals[on_webrtc.LOSSY, Kind.REPLY]


def test_deleting_the_location_ends_the_connection(host: Host) -> None:
    with host.device(on_webrtc.dial) as peer:
        for status in range(200, 300), [404]:
            with request("DELETE", peer.link.location) as reply:
                assert reply.status in status
        peer.event("goodbye")
        with pytest.raises(ConnectionError):
            peer.read(TIMEOUT)
