"""Keys and signatures pass between Tenon and cosign, both ways."""

import json
import socket

from author import Author
from registry import CLIENTS

OFFLINE = "--use-signing-config=false --tlog-upload=false --yes"


def cosign(author: Author, line: str) -> None:
    # A proxy that takes no connection keeps it from Sigstore's public services.
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        own = {"HOME": str(author.folder), "HTTPS_PROXY": proxy, "NO_PROXY": "", "no_proxy": ""}
        ran = author.execute(CLIENTS / "cosign", *line.split(), stdin="", **own)
    assert ran.returncode == 0, ran.stderr


def test_cosign_verifies_what_tenon_signed_with_its_key(publisher: Author) -> None:
    cosign(publisher, "generate-key-pair")
    signed = json.loads(publisher.ok("plugin sign hello.wasm -o signed.wasm --json"))
    (publisher.folder / "made.sig").write_text(signed["signature"])
    check = "verify-blob --key cosign.pub --insecure-ignore-tlog --new-bundle-format=false"
    cosign(publisher, f"{check} --signature made.sig hello.wasm")
    publisher.ok("run signed.wasm --trusted-keys cosign.pub")


def test_tenon_attaches_what_cosign_signed_with_its_key(publisher: Author) -> None:
    made = json.loads(publisher.ok("plugin sign hello.wasm --new-key -o ours.wasm --json"))
    outputs = "--bundle made.json --output-signature made.sig"
    cosign(publisher, f"sign-blob --key cosign.key {OFFLINE} {outputs} hello.wasm")
    for file in "made.json", "made.sig":
        attach = f"plugin sign hello.wasm --key cosign.pub --signature {file} -o theirs.wasm --json"
        assert json.loads(publisher.ok(attach))["signer"] == made["signer"]
