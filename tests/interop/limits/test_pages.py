"""The host's own limits on pages other than limits.md, and that on a model's sound."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from bounds import Bound, Ceiling, cases
from peer import CALL, REPLY, Peer

import attempts as to
from capped import capped
from client import Client, Reply, assert_refused, ok
from components import with_manifest
from stated import KIB, Stated
from upstream import Upstream
from wire import Connection


def with_fallback(client: Client, length: int) -> Reply:
    return to.agent(client, voice={"transcriber": "m", "speaker": "m", "fallback": "x" * length})


def offer(client: Client, sections: int) -> Reply:
    start = "v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\n"
    channels = "m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\n"
    text = start + channels + "m=video 9 UDP/TLS/RTP/SAVPF 96\r\n" * (sections - 1)
    kind = {"Content-Type": "application/sdp"}
    return client.as_stranger().send("POST", "peers/webrtc", text.encode(), **kind)


def pause(client: Client, milliseconds: int) -> Reply:
    ok(to.agent(client, "a", voice={"transcriber": "m", "speaker": "m"}))
    with ExitStack() as held:
        peer = Peer(held, client, token=client.token)
        return peer.call("voice.start", agent="a", pause=milliseconds)


def declaration(client: Client, size: int) -> Reply:
    with ExitStack() as held:
        peer = Peer(held, client, token=client.token)
        peer.send_long(CALL, 1, "tools.declare", b'{"tools": []}'.ljust(size))
        status, body = peer.receive()
        return Reply(int(status), content=body)


def result(client: Client, size: int) -> Reply:
    client = client.in_new_workspace()
    with ExitStack() as held:
        device = Peer.offering_a_tool(held, client)
        waiting = held.enter_context(Connection(client)).post("tools/device-lamp_a", {})
        call = device.socket.recv(60)
        assert isinstance(call, bytes)
        device.send_long(REPLY, int.from_bytes(call[2:6]), "200", b'{"result": 1}'.ljust(size))
        return waiting.reply()


BOUNDS = [
    Bound("devices.md | a peer's tools | in 64 KiB", declaration, 413),
    Bound("devices.md | a peer's tools | 4 MiB", result, 422),
    Bound("voice.md | an announcement; a fallback | 300 bytes", with_fallback),
    Bound("peer-protocol.md | `pause` | to 5,000", pause),
    Ceiling("peer-protocol.md | an offer | 4 sections", offer),
]
SOUND = Stated("models | sound 16 times")
CATALOG = Stated("catalogs.md | text | up to 7 levels")
ANNOUNCEMENT = Stated("voice.md | an announcement; a fallback | 2,000 letters")


@pytest.mark.parametrize("bound", cases(BOUNDS))
def test_the_host_refuses_past_its_limit(client: Client, bound: Bound) -> None:
    bound.check(client)


def test_an_announcement_too_long_is_refused(client: Client, held: ExitStack) -> None:
    ok(to.agent(client, "a", voice={"transcriber": "m", "speaker": "m"}))
    token = ok(client.post("registrations", agent="a", owner="administrator"))["token"]
    peer = Peer(held, client, registration=token, name="lamp")
    ok(peer.call("voice.start"))
    reply = client.call("device-lamp_say", text="x" * (ANNOUNCEMENT.number + 1))
    assert_refused(reply, 400, ANNOUNCEMENT.spelling)


def test_a_catalog_is_made_of_folders_only_so_deep(tmp_path: Path) -> None:
    (deepest := tmp_path.joinpath(*"a" * CATALOG.number)).mkdir(parents=True)
    (deepest / "a.wasm").write_bytes(with_manifest('name = "a"\nversion = "1.0.0"'))
    command = [os.environ["TENON_BIN"], "plugin", "index", str(tmp_path)]
    subprocess.run(command, check=True)
    (deepest / "a").mkdir()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode
    assert "folders deep" in done.stderr


def test_sound_may_be_some_times_the_payload(tmp_path: Path, upstream: Upstream) -> None:
    def speak(size: int) -> Reply:
        ok(to.model(client, "m", f"{upstream.url}/sound/{size}"))
        asked = {"model": "m", "input": "x", "voice": "a", "stream_format": "sse"}
        return client.post("openai/audio/speech", **asked)

    most = SOUND.number * 64 * KIB
    with capped(tmp_path, "--max-payload=64KiB") as client:
        assert "speech.audio.done" in speak(most).text
        assert "limit of 64 KiB" in speak(most + SOUND.number).text
