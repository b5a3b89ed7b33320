"""Limits in a plugin's life: as it is pushed, compiled, run and migrated."""

import os
import resource
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from clock import Clock
from temporaries import QUOTA, making_temporaries

from client import Client, assert_refused, fresh, ok
from components import with_manifest
from crowd import AN_HOUR, begin
from handler import MockHandler
from host_process import eventually
from stated import MIB, REPOSITORY, Stated
from upstream import OnLoopback, running

TEMPORARIES = Stated("an instance | 256 temporary")
ADDRESS_SPACE = Stated("compiling | 8 GiB")
UPLOAD = Stated("a download or a pull | 10 minutes")
MIGRATION = Stated("services.md | text | up to 30 s")

MARGIN = 5
"""For the real seconds that pass meanwhile."""


class Registry(OnLoopback):
    """It has nothing, and never answers an upload."""

    def __init__(self) -> None:
        super().__init__(Handler)
        self.begun: list[str] = []
        self.given_up: list[str] = []


class Handler(MockHandler):
    server: Registry

    def do_GET(self) -> None:
        body = b'{"errors": [{"code": "MANIFEST_UNKNOWN", "message": ""}]}'
        self.send_response(200 if self.path == "/v2/" else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_HEAD = do_GET

    def do_POST(self) -> None:
        self.server.begun.append(self.path)
        self.rfile.read()
        self.server.given_up.append(self.path)


@pytest.fixture(scope="module")
def clock(tmp_path_factory: pytest.TempPathFactory) -> Clock:
    return Clock(tmp_path_factory.mktemp("clock") / "offset")


@pytest.mark.parametrize(("more", "error"), [(0, 0), (1, QUOTA)])
def test_an_instance_has_so_many_temporary_files(client: Client, more: int, error: int) -> None:
    ok(client.install(name := fresh(), making_temporaries(TEMPORARIES.number + more)))
    ok(client.enable(name, files="write"))
    assert ok(client.call(f"{name}_get"))["result"] == error


def test_a_compiler_that_outgrows_its_address_space_fails_alone(
    client: Client, held: ExitStack
) -> None:
    """Few machines could fill so much, so the limit is lowered once it is seen to be set."""

    def limited_child() -> int | None:
        lists = Path(f"/proc/{client.host.pid}/task").glob("*/children")
        children = [int(it) for file in lists for it in file.read_text().split()]
        stated = (ADDRESS_SPACE.number,) * 2
        return next(
            (it for it in children if resource.prlimit(it, resource.RLIMIT_AS) == stated), None
        )

    # No cache has it, and it takes seconds.
    manifest = f'name = "large"\nversion = "1.0.0"\n# {os.urandom(8).hex()}'
    unseen = with_manifest(manifest, Path(os.environ["PROBE_WASM"]).read_bytes())
    [install] = begin(held, client, 1, "/v1/plugins?name=large", unseen)
    resource.prlimit(eventually(limited_child), resource.RLIMIT_AS, (MIB, MIB))
    assert_refused(install.reply(), 400, ADDRESS_SPACE.spelling)


def test_an_upload_that_is_not_answered_is_given_up(tmp_path: Path, held: ExitStack) -> None:
    def is_given_up_after(seconds: int) -> bool:
        (draft := tmp_path / "draft").write_text(f"+{seconds}\n")
        draft.replace(clock.file)
        # A process that sleeps looks at its timers only when something wakes it.
        push.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, push.pid, os.WSTOPPED)
        push.send_signal(signal.SIGCONT)
        return bool(registry.given_up)

    clock, registry = Clock(tmp_path / "offset"), held.enter_context(running(Registry()))
    (file := tmp_path / "a.wasm").write_bytes(with_manifest('name = "a"\nversion = "1.0.0"'))
    command = [os.environ["TENON_BIN"], "plugin", "push", f"oci://{registry.address}/a", str(file)]
    push = held.enter_context(
        subprocess.Popen(command, env=clock.settings | {"HOME": str(tmp_path)})
    )
    held.callback(push.kill)
    eventually(lambda: registry.begun)
    with pytest.raises(AssertionError, match="waited"):
        eventually(lambda: is_given_up_after(UPLOAD.number - MARGIN), seconds=0.3)
    eventually(lambda: is_given_up_after(UPLOAD.number + 1), seconds=MARGIN)


def test_a_call_waits_only_so_long_for_a_migration(
    client: Client, clock: Clock, held: ExitStack
) -> None:
    def is_migrating() -> bool:
        return "migrating" in client.call("probe_call", tool="ledger_who").text

    grant = {"config": {"migration": "hang"}, "timeout_ms": AN_HOUR}
    ok(client.post("plugins/ledger", grant_requests=True, grant=grant))
    ok(client.enable("probe", tools=["ledger_*"]))
    manifest = (REPOSITORY / "tests/fixtures/ledger/plugin.toml").read_text()
    manifest = manifest.replace("data_version = 1", "data_version = 2")
    newer = with_manifest(manifest, Path(os.environ["LEDGER_WASM"]).read_bytes())
    begin(held, client, 1, "/v1/plugins?name=ledger", newer)
    eventually(is_migrating)
    [call] = begin(held, client, 1, "tools/ledger_who", {})
    clock.advance(client.host, 0)
    clock.advance(client.host, MIGRATION.number - MARGIN)
    assert not call.has_answer()
    clock.advance(client.host, MARGIN + 1)
    eventually(call.has_answer, seconds=MARGIN)
    assert_refused(call.reply(), 503, "migrating")
