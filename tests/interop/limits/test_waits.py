"""Long waits, on a host whose clock is put to just before their end, and then past it."""

import hashlib
import os
import re
import socket
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import pytest
from clock import Clock
from peer import Peer

import attempts as to
from capped import capped
from client import Client, assert_refused, fresh, ok
from components import with_manifest
from crowd import AN_HOUR, begin, until_running
from host_process import eventually
from stated import Stated
from upstream import Silent, Upstream
from wire import Connection, is_readable

MARGIN = 5
"""For the real seconds that pass meanwhile."""

HEADERS = Stated("HTTP | 75 s")
HANDSHAKE = Stated("HTTP | 10 s for TLS")
BODY = Stated("HTTP | 60 s")
WITH_SANDBOXES = Stated("time for a call | 10 min")
TOKEN_SERVER = Stated("OAuth and OIDC | 15 s")
AUTHORISATION = Stated("OAuth and OIDC | 10 minutes")
TRIGGER = Stated("triggers | 15 s")
DOWNLOAD = Stated("a download or a pull | 30 s")
SESSION = Stated("MCP sessions | 24 idle hours")
COMPILING = Stated("compiling | 10 minutes")
LOST_CODE = Stated("compiling | waits 30 s")
PEERS_TOOL = Stated("devices.md | a peer's tools | 30 s")
LETTERS = Stated("dead letters | 30 days")


@pytest.fixture(scope="module")
def clock(tmp_path_factory: pytest.TempPathFactory) -> Clock:
    return Clock(tmp_path_factory.mktemp("clock") / "offset")


def assert_lasts(
    stated: Stated, client: Client, clock: Clock, is_over: Callable[[], object]
) -> None:
    # This also lets the host take up what has just been sent.
    clock.advance(client.host, 0)
    clock.advance(client.host, stated.number - MARGIN)
    assert not is_over()
    clock.advance(client.host, MARGIN + 1)
    eventually(is_over, seconds=MARGIN)


def callback(client: Client) -> str:
    """Begins an authorisation, and gives the path that ends it."""
    link = ok(client.post("secrets/KEY/connect"))["link"]
    return f"/oauth/callback?code=c&{re.findall(r'state=[^&]+', link)[0]}"


@pytest.mark.parametrize("sent", [b"", b"GET /healthz HTTP/1.1\r\n"])
def test_headers_that_do_not_come(client: Client, clock: Clock, sent: bytes) -> None:
    with Connection(client) as connection:
        connection.socket.sendall(sent)
        assert_lasts(HEADERS, client, clock, connection.has_answer)


def test_a_handshake_that_does_not_end(tmp_path: Path) -> None:
    key, certificate, clock = tmp_path / "key", tmp_path / "certificate", Clock(tmp_path / "offset")
    words = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    subprocess.run([*words.split(), "-keyout", key, "-out", certificate], check=True)
    with capped(tmp_path, f"--tls-key={key}", f"--tls-cert={certificate}", clock=clock) as client:
        found = re.search(r"https://127\.0\.0\.1:(\d+)", client.host.log.read_text())
        assert found
        with socket.create_connection(("127.0.0.1", int(found[1]))) as connection:
            connection.sendall(b"\x16")
            assert_lasts(HANDSHAKE, client, clock, lambda: is_readable(connection))


def test_a_body_that_pauses(client: Client, clock: Clock) -> None:
    with Connection(client) as connection:
        connection.head("POST", "tools/probe_echo", 2)
        assert_lasts(BODY, client, clock, connection.has_answer)
        assert_refused(connection.reply(), 400, "stopped arriving")


def test_a_call_that_may_use_sandboxes(client: Client, clock: Clock, held: ExitStack) -> None:
    ok(client.enable("probe", sandboxes=["js"]))
    [call] = begin(held, client, 1, "tools/probe_sleep", {"ms": AN_HOUR})
    until_running(client, 1)
    assert_lasts(WITH_SANDBOXES, client, clock, call.has_answer)
    assert_refused(call.reply(), 422, f"{WITH_SANDBOXES.number}s", "--timeout")


def test_a_token_server_that_is_silent(
    client: Client, clock: Clock, held: ExitStack, silent: Silent
) -> None:
    to.oauth(client, silent.url, is_personal=True)
    connection = held.enter_context(Connection(client.as_stranger()))
    connection.head("GET", callback(client), 0)
    eventually(lambda: silent.count)
    assert_lasts(TOKEN_SERVER, client, clock, connection.has_answer)
    assert "took too long" in connection.reply().text


def test_a_triggers_url_that_is_silent(client: Client, clock: Clock, silent: Silent) -> None:
    ok(client.put("triggers/t", event="never", url=silent.url))
    ok(client.post("triggers/t/run"))
    eventually(lambda: silent.count)
    history = "triggers/t/history"
    assert_lasts(TRIGGER, client, clock, lambda: ok(client.get(history))["firings"][0]["detail"])
    ok(client.send("DELETE", "triggers/t"))


def test_a_download_that_pauses(
    client: Client, clock: Clock, held: ExitStack, silent: Silent
) -> None:
    [install] = begin(held, client, 1, f"/v1/plugins?name={fresh()}&source={silent.url}/a", b"")
    eventually(lambda: silent.count)
    assert_lasts(DOWNLOAD, client, clock, install.has_answer)
    assert_refused(install.reply(), 400, "took too long")


def test_compiling_that_goes_on(client: Client, clock: Clock, held: ExitStack) -> None:
    # No cache has it, and it takes seconds.
    manifest = f'name = "slow"\nversion = "1.0.0"\n# {os.urandom(8).hex()}'
    unseen = with_manifest(manifest, Path(os.environ["PROBE_WASM"]).read_bytes())
    [install] = begin(held, client, 1, "/v1/plugins?name=slow", unseen)
    threads = Path(f"/proc/{client.host.pid}/task")
    eventually(lambda: any(it.read_text() for it in threads.glob("*/children")))
    clock.advance(client.host, 0)
    clock.advance(client.host, COMPILING.number + 1)
    assert_refused(install.reply(), 400, COMPILING.spelling)


def test_lost_code_that_is_not_compiled_in_time(tmp_path: Path, held: ExitStack) -> None:
    own = with_manifest(f'name = "lost"\nversion = "1.0.0"\n# {os.urandom(8).hex()}')
    digest, clock = hashlib.sha256(own).hexdigest(), Clock(tmp_path / "offset")
    with capped(tmp_path, "--keep-code=50ms", clock=clock) as admin:
        ok(admin.install("lost", own))
        ok(admin.enable("lost"))
        eventually(lambda: digest not in Path(f"/proc/{admin.host.pid}/maps").read_text())
        [code] = Path(os.environ["TENON_CACHE"]).glob(f"{digest}*.cwasm")
        [stored] = tmp_path.rglob(digest)
        code.unlink()
        stored.unlink()
        # Reading it never ends.
        os.mkfifo(stored)
        [call] = begin(held, admin, 1, "tools/lost_get", {})
        until_running(admin, 1)
        assert_lasts(LOST_CODE, admin, clock, call.has_answer)
        assert_refused(call.reply(), 503, "compiled again")


def test_an_authorisation_that_is_not_finished(
    client: Client, clock: Clock, upstream: Upstream
) -> None:
    to.oauth(client, f"{upstream.url}/token/0", is_personal=True)

    def callback_after(seconds: int) -> int:
        path = callback(client)
        clock.advance(client.host, seconds)
        return client.as_stranger().get(path).status_code

    assert callback_after(AUTHORISATION.number - MARGIN) == 200
    assert callback_after(AUTHORISATION.number + 1) >= 400


def test_a_session_that_is_idle(client: Client, clock: Clock) -> None:
    used, idle = to.session(client), to.session(client)
    clock.advance(client.host, SESSION.number - MARGIN)
    assert to.ping(client, used) == 200
    clock.advance(client.host, MARGIN + 1)
    assert (to.ping(client, used), to.ping(client, idle)) == (200, 404)


def test_a_dead_letter_that_nobody_retries(client: Client, clock: Clock) -> None:
    def letters_after(seconds: int) -> int:
        clock.advance(client.host, seconds)
        return len(to.dead_letters(client)["letters"])

    ok(to.write(client, {"set_timer": ["a", 0, {"needs": "nothing"}]}))
    eventually(lambda: letters_after(1))
    assert letters_after(LETTERS.number - 3600) == 1
    eventually(lambda: letters_after(3600) == 0, seconds=MARGIN)


def test_a_device_has_so_long_to_answer(client: Client, clock: Clock, held: ExitStack) -> None:
    device = Peer.offering_a_tool(held, client)
    waiting = held.enter_context(Connection(client)).post("tools/device-lamp_a", {})
    device.receive()
    assert_lasts(PEERS_TOOL, client, clock, waiting.has_answer)
    assert f"{PEERS_TOOL.number}s" in waiting.reply().text
