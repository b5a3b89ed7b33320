"""Joining, and calls both ways."""

import json
import random
from collections import deque
from typing import Any

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from peer import proof

from host import Host

SET_VOLUME = {
    "name": "set_volume",
    "description": "Sets the speaker's volume.",
    "input_schema": {"type": "object", "properties": {"percent": {"type": "integer"}}},
}


def test_a_device_pairs_by_its_code_and_is_known_until_blocked(host: Host) -> None:
    key = Ed25519PrivateKey.generate()
    with host.connection() as peer:
        peer.hello(key, pair=True, name="lamp")
        host.tenon("device", "pair", peer.event("pairing")["code"], "--agent=helper")
        welcome = peer.event("welcome")
        assert (welcome["name"], welcome["agent"]) == ("lamp", "helper")
        assert peer.ask("ping") == {}
    with host.connection() as peer:
        peer.hello(key)
        assert peer.event("welcome") == welcome
        host.tenon("device", "block", "lamp")
        assert "blocked" in peer.event("goodbye")["error"]["message"]


def test_a_signature_of_another_nonce_is_refused(host: Host) -> None:
    with host.connection() as peer:
        peer.event("challenge")
        peer.emit("hello", **proof(Ed25519PrivateKey.generate(), "default", "00" * 16), pair=True)
        assert "signature" in peer.event("goodbye")["error"]["message"]


def test_a_device_has_no_rights_of_an_admin(host: Host) -> None:
    with host.device("helper") as peer:
        refused = peer.finish(peer.begin("POST registrations", b"{}"))
    assert refused.status == 403
    assert json.loads(refused.body)["error"]["message"]


def test_a_file_goes_both_ways_on_credit_and_in_small_frames(host: Host) -> None:
    content = random.Random(1).randbytes(300_000)
    with host.page(frame=512, window=2048) as peer:
        assert peer.finish(peer.begin("PUT files/a%20b.bin", content)).status in range(200, 300)
        assert peer.finish(peer.begin("GET files/a%20b.bin")).body == content
        rest = peer.finish(peer.begin("GET files/a%20b.bin", range="bytes=299000-"))
        assert (rest.status, rest.body) == (206, content[299_000:])
        assert rest.fields["content-range"] == "bytes 299000-299999/300000"
        assert peer.largest <= 512


@pytest.mark.parametrize(
    ("status", "reply"), [(200, {"result": "quieter"}), (500, {"error": {"message": "stuck"}})]
)
def test_an_agent_calls_the_tool_of_a_device(host: Host, status: int, reply: Any) -> None:
    calls = []

    def set_volume(arguments: Any) -> tuple[int, Any]:
        calls.append(arguments)
        return status, reply

    with host.device("helper") as peer:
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


def test_100_000_pipelined_pings_each_get_their_reply(host: Host) -> None:
    total, most_open = 100_000, 64
    with host.device("helper") as peer:
        waiting = deque(peer.begin("ping") for _ in range(most_open))
        for answered in range(total):
            reply = peer.finish(waiting.popleft())
            assert (reply.status, reply.body) == (200, b"{}"), answered
            if answered + most_open < total:
                waiting.append(peer.begin("ping"))
        assert not peer.calls
