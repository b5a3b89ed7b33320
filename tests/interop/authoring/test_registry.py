"""Push and pull, against a real registry and beside oras."""

import hashlib
import json
import os
from pathlib import Path

import pytest

from author import Author
from registry import PASSWORD, USER, Registry, with_tokens


def test_oras_pulls_what_tenon_pushed(
    publisher: Author, registry: Registry, component: bytes
) -> None:
    registry.log_in(publisher)
    push = f"plugin push oci://{registry.address}/ours/hello hello.wasm --json"
    pushed, tagged = json.loads(publisher.ok(push)), f"{registry.address}/ours/hello:0.1.0"
    assert json.loads(publisher.ok(push)) == pushed
    digest = registry.oras(publisher, "resolve", tagged).strip()
    assert pushed["reference"] == f"oci://{tagged}@{digest}"

    registry.oras(publisher, "pull", tagged, "--output", "pulled")
    assert (publisher.folder / "pulled/hello.wasm").read_bytes() == component
    manifest = json.loads(registry.oras(publisher, "manifest fetch", tagged))
    assert manifest["config"]["mediaType"] == "application/vnd.wasm.config.v0+json"
    assert [layer["mediaType"] for layer in manifest["layers"]] == ["application/wasm"]
    config = json.loads(registry.oras(publisher, "manifest fetch-config", tagged))
    assert (config["architecture"], config["os"]) == ("wasm", "wasip2")
    assert config["layerDigests"] == [pushed["digest"]]
    assert config["component"]["exports"] == ["tenon:tool/tools@0.1.0"]


@pytest.mark.parametrize(
    "files",
    [
        "hello.wasm",
        "hello.wasm:application/wasm notes.txt",
        "hello.wasm:application/vnd.wasm.content.layer.v1+wasm",
    ],
)
def test_tenon_installs_what_oras_pushed(publisher: Author, registry: Registry, files: str) -> None:
    registry.log_in(publisher)
    (publisher.folder / "notes.txt").write_text("notes")
    registry.oras(publisher, "push", f"{registry.address}/theirs:latest", *files.split())
    with publisher.host():
        publisher.ok(f"plugin install oci://{registry.address}/theirs")
        publisher.ok("enable hello")
        assert publisher.call("hello_greet", {"name": "Ada"}) == "Hello, Ada!"


def test_what_is_wrong_in_a_registry_replaces_nothing(
    publisher: Author, registry: Registry
) -> None:
    registry.log_in(publisher)
    name, file = f"{registry.address}/faults", publisher.folder / "hello.wasm"
    publisher.ok("plugin sign hello.wasm --new-key")
    publisher.ok(f"plugin push {name} hello.wasm")
    (publisher.folder / "tenon.toml").write_text(f"plugins.hello.source = 'oci://{name}:0.1.0'")
    with publisher.host():
        publisher.ok("apply")
        publisher.ok("enable hello")
        publisher.ok("plugin sign hello.wasm --new-key --key other.key")
        assert "holds another file" in publisher.fails(f"plugin push {name} hello.wasm")
        publisher.ok(f"plugin push {name} hello.wasm --force")
        assert "`hello` has been signed by" in publisher.fails("apply --upgrade")
        publisher.ok("plugin remove hello")
        publisher.ok("apply --locked")
        publisher.ok("enable hello")
        assert "`hello` has been signed by" in publisher.fails(f"plugin install oci://{name}")

        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        [blob] = registry.storage.glob(f"**/blobs/sha256/*/{digest}/data")
        blob.write_bytes(file.read_bytes().replace(b"Hello", b"Jello"))
        assert "does not match its digest" in publisher.fails(f"plugin install oci://{name}")
        assert "no such name or version" in publisher.fails(f"plugin install oci://{name}:9")
        registry.oras(publisher, "push", f"{name}:text", "tenon.toml")
        assert "holds no WebAssembly" in publisher.fails(f"plugin install oci://{name}:text")
        assert publisher.call("hello_greet", {"name": "Ada"}) == "Hello, Ada!"


def test_a_credential_helper_gives_the_login(publisher: Author, registry: Registry) -> None:
    push, folder = f"plugin push {registry.address}/helped hello.wasm", publisher.folder
    assert f"docker login {registry.address}" in publisher.fails(push)

    (folder / "docker").mkdir()
    (folder / "docker/config.json").write_text(json.dumps({"credsStore": "test"}))
    assert "credential helper cannot be run" in publisher.fails(push)
    helper, path = folder / "docker-credential-test", f"{folder}:{os.environ['PATH']}"
    answer = json.dumps({"Username": USER, "Secret": "$SECRET"}).replace('"', '\\"')
    helper.write_text(f'#!/bin/sh\n[ "$1 $(cat)" = "get {registry.address}" ] && echo "{answer}"\n')
    helper.chmod(0o755)
    assert "refuses your login" in publisher.fails(push, PATH=path, SECRET="wrong")
    publisher.ok(push, PATH=path, SECRET=PASSWORD)


def test_bearer_tokens_under_tls(publisher: Author, tmp_path: Path, component: bytes) -> None:
    with with_tokens(tmp_path) as registry:
        registry.log_in(publisher)
        stranger, address = Author(tmp_path), registry.address
        assert "--extra-ca" in publisher.fails(f"plugin push {address}/a hello.wasm")
        for author in publisher, stranger:
            author.environment["TENON_EXTRA_CA"] = str(registry.certificate)
        for name in "public/hello:1.9.0", "public/hello:1.10.0", "private/hello":
            publisher.ok(f"plugin push {address}/{name} hello.wasm")

        assert "hello:1.10.0@sha256:" in stranger.ok(f"plugin pull {address}/public/hello")
        assert (stranger.folder / "hello.wasm").read_bytes() == component
        assert "wants a login" in stranger.fails(f"plugin pull {address}/private/hello")
        assert "wants a login" in stranger.fails(f"plugin push {address}/public/hello hello.wasm")
        publisher.ok(f"plugin pull {address}/private/hello")
