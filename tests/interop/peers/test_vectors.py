"""docs/peer-vectors.json, against a codec that is not the host's."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from frames import Frame, Kind, decode, encode
from on_webrtc import binding_of
from peer import proof

VECTORS = json.loads((Path(os.environ["DOCS"]) / "peer-vectors.json").read_bytes())


def described(frame: Any) -> Frame | None:
    if frame["kind"] == "other":
        return None
    head = frame.get("head", {"line": "", "fields": []})
    body = frame.get("body", "").encode() + bytes.fromhex(frame.get("sound", ""))
    return Frame(
        Kind[frame["kind"].upper()],
        frame.get("id", frame.get("sequence", 0)),
        frame.get("last", False),
        head["line"],
        dict(head["fields"]),
        frame["bytes"].to_bytes(4) if "bytes" in frame else body,
    )


@pytest.mark.parametrize("vector", VECTORS["frames"], ids=lambda each: each["frame"]["kind"])
def test_a_frame_both_ways(vector: Any) -> None:
    frame = described(vector["frame"])
    assert frame
    assert decode(bytes.fromhex(vector["hex"])) == frame
    assert encode(frame).hex() == vector["hex"]


@pytest.mark.parametrize("vector", VECTORS["tolerated"], ids=lambda each: each["why"])
def test_tolerated(vector: Any) -> None:
    assert decode(bytes.fromhex(vector["hex"])) == described(vector["frame"])


@pytest.mark.parametrize("vector", VECTORS["malformed"], ids=lambda each: each["why"])
def test_malformed(vector: Any) -> None:
    with pytest.raises(ValueError, match=r"malformed|utf-8|unpack"):
        decode(bytes.fromhex(vector["hex"]))


def test_the_signature_and_the_id() -> None:
    vector = VECTORS["signature"]
    key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(vector["seed"]))
    made = proof(key, vector["workspace"], vector["nonce"], "websocket")
    assert made == {"key": vector["key"], "signature": vector["signature"]}
    assert hashlib.sha256(bytes.fromhex(vector["key"])).hexdigest()[:20] == vector["id"]


def test_the_signature_on_webrtc() -> None:
    device, vector = VECTORS["signature"], VECTORS["webrtc_signature"]
    key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(device["seed"]))
    binding = binding_of(vector["offer"].encode(), vector["answer"].encode())
    assert vector["text"].endswith(f"\n{binding}")
    made = proof(key, device["workspace"], device["nonce"], binding)
    assert made["signature"] == vector["signature"]
