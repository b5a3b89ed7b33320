"""Joining, and calls both ways, on each transport."""

import json
import os
import random
import secrets
from typing import Any

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from errands import copy_a_file, ping
from peer import proof

from host import Dial, Host

SET_VOLUME = {
    "name": "set_volume",
    "description": "Sets the speaker's volume.",
    "input_schema": {"type": "object", "properties": {"percent": {"type": "integer"}}},
}


def test_a_device_pairs_by_its_code_and_is_known_until_blocked(host: Host, dial: Dial[Any]) -> None:
    key, name = Ed25519PrivateKey.generate(), f"lamp-{secrets.token_hex(4)}"
    with host.connection(dial) as peer:
        peer.hello(key, pair=True, name=name)
        host.tenon("device", "pair", peer.event("pairing")["code"], "--agent=helper")
        welcome = peer.event("welcome")
        assert (welcome["name"], welcome["agent"]) == (name, "helper")
        assert peer.ask("ping") == {}
    with host.connection(dial) as peer:
        peer.hello(key)
        assert peer.event("welcome") == welcome
        host.tenon("device", "block", name)
        assert "blocked" in peer.event("goodbye")["error"]["message"]


def test_a_signature_of_another_nonce_is_refused(host: Host, dial: Dial[Any]) -> None:
    with host.connection(dial) as peer:
        peer.event("challenge")
        stale = proof(Ed25519PrivateKey.generate(), "default", "00" * 16, peer.link.binding)
        peer.emit("hello", **stale, pair=True)
        assert "signature" in peer.event("goodbye")["error"]["message"]


def test_a_device_has_no_rights_of_an_admin(host: Host, dial: Dial[Any]) -> None:
    with host.device(dial) as peer:
        refused = peer.finish(peer.begin("POST registrations", b"{}"))
    assert refused.status == 403
    assert json.loads(refused.body)["error"]["message"]


def test_a_file_goes_both_ways_on_credit_and_in_small_frames(host: Host, dial: Dial[Any]) -> None:
    content = random.Random(1).randbytes(300_000)
    with host.page(dial, frame=512, window=2048) as peer:
        assert peer.finish(peer.begin("PUT files/a%20b.bin", content)).status in range(200, 300)
        assert peer.finish(peer.begin("GET files/a%20b.bin")).body == content
        rest = peer.finish(peer.begin("GET files/a%20b.bin", range="bytes=299000-"))
        assert (rest.status, bytes(rest.body)) == (206, content[299_000:])
        assert rest.fields["content-range"] == "bytes 299000-299999/300000"
        assert peer.largest <= 512


def test_a_large_file_goes_both_ways(host: Host, dial: Dial[Any]) -> None:
    with host.page(dial) as peer:
        copy_a_file(peer, 8 << 20)


@pytest.mark.parametrize(
    ("status", "reply"), [(200, {"result": "quieter"}), (500, {"error": {"message": "stuck"}})]
)
def test_an_agent_calls_the_tool_of_a_device(
    host: Host, dial: Dial[Any], status: int, reply: Any
) -> None:
    calls = []

    def set_volume(arguments: Any) -> tuple[int, Any]:
        calls.append(arguments)
        return status, reply

    with host.device(dial) as peer:
        peer.tools["set_volume"] = set_volume
        peer.ask("tools.declare", {"tools": [SET_VOLUME]})
        new = {"agent": "helper", "message": {"text": "Turn the volume down."}}
        thread = peer.ask("POST threads", new)["id"]
        stream = peer.begin(f"GET threads/{thread}/events")
        peer.until(lambda: b"event: run_ended" in peer.calls[stream].body)
        peer.cancel(stream)
        *_, result, answer = peer.ask(f"GET threads/{thread}/messages")["messages"]
    assert calls == [{"percent": 30}]
    outcome, text = ("ok", "quieter") if status == 200 else ("failed", "stuck")
    assert [(part["status"], part["text"]) for part in result["parts"]] == [(outcome, text)]
    assert answer["parts"][0]["text"].endswith(text)


def test_100_000_pipelined_pings_each_get_their_reply(host: Host, dial: Dial[Any]) -> None:
    with host.device(dial) as peer:
        ping(peer, int(os.environ.get("TENON_PEER_CALLS", "100000")))
