"""A backup under load, and a disk that fills up."""

import itertools
import json
import os
import signal
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any

import httpx2
import pytest

from host_process import eventually
from hosts import Host

LEDGER = "W/services/ledger/methods"
WRITERS = 4


def ledger(host: Host, method: str, **arguments: Any) -> Any:
    return host.ask("POST", f"{LEDGER}/{method}", arguments)["result"]


def add_ledger(host: Host) -> None:
    host.tenon("plugin", "install", os.environ["LEDGER_WASM"])
    host.tenon("enable", "ledger")


def test_a_backup_under_load_restores_to_one_moment(tmp_path: Path, compiled: Path) -> None:
    """Each writer moves one point at a time from its `a` to its `b`, and then makes a token."""
    accounts = [f"{writer}/{side}" for writer in range(WRITERS) for side in "ab"]
    moved, tokens, stopping = [0] * WRITERS, list[str](), Event()

    def keep_writing(host: Host, writer: int) -> None:
        while not stopping.is_set():
            move = {"from": f"{writer}/a", "to": f"{writer}/b", "amount": 1}
            ledger(host, "transfer", id=f"{writer}/{moved[writer]}", **move)
            moved[writer] += 1
            tokens.append(host.ask("POST", "W/tokens", {"role": "viewer"})["id"])
            ledger(host, "write", steps=[{"keep": [f"blob-{writer}", str(moved[writer])]}])

    with Host(tmp_path / "busy", compiled) as host, ThreadPoolExecutor(WRITERS) as pool:
        add_ledger(host)
        ledger(host, "open", accounts=accounts, points=100_000)
        writers = [pool.submit(keep_writing, host, writer) for writer in range(WRITERS)]
        try:
            eventually(lambda: min(moved) > 20)
            before, tokens_before = list(moved), set(tokens)
            host.tenon("backup", str(tmp_path / "saved.tar.gz"))
            after = list(moved)
        finally:
            stopping.set()
        for writing in writers:
            writing.result()
    assert all(then < now for then, now in zip(before, after, strict=True)), "it held writes up"
    subprocess.run(["tar", "-tzf", tmp_path / "saved.tar.gz"], check=True, capture_output=True)

    copy = Host(tmp_path / "copy", compiled)
    copy.tenon("restore", str(tmp_path / "saved.tar.gz"))
    with copy:
        points = ledger(copy, "audit", accounts=accounts)
        for writer in range(WRITERS):
            count = points[f"{writer}/b"] - 100_000
            assert points[f"{writer}/a"] == 100_000 - count
            assert before[writer] <= count <= after[writer] + 1
            # The blob that it named then has been replaced since.
            assert int(ledger(copy, "blob", name=f"blob-{writer}")) in (count - 1, count)
        assert {token["id"] for token in copy.ask("GET", "W/tokens")["tokens"]} >= tokens_before


@pytest.fixture
def small_disk(tmp_path: Path) -> Iterator[Path]:
    mount = ["mount", "-t", "tmpfs", "-o", "size=192m", "tenon-test", str(tmp_path)]
    if subprocess.run(mount, check=False, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_restore_that_cannot_move_a_mount_changes_nothing(
    small_disk: Path, compiled: Path
) -> None:
    host, file = Host(small_disk, compiled), str(small_disk / "saved.tar.gz")
    with host:
        host.tenon("backup", file)
        host.ask("PUT", "W/policy/time_now", {"policy": "deny"})
        host.stop()
        workspaces = host.data / "workspaces"
        subprocess.run(["mount", "--bind", workspaces, workspaces], check=True)
        refused = host.run("restore", file, "--replace").stderr
        assert f"cannot move {workspaces}" in refused
        assert "nothing has changed" in refused
        assert not list(host.data.glob("replaced-*"))
        host.start()
        assert host.send("POST", "W/tools/time_now", {}).is_client_error


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL])
def test_a_full_disk_gives_errors_and_loses_nothing(
    small_disk: Path,
    compiled: Path,
    tmp_path_factory: pytest.TempPathFactory,
    ending: signal.Signals | None,
) -> None:
    host, ballast = Host(small_disk, compiled), small_disk / "ballast"
    host.log = tmp_path_factory.mktemp("full") / "log"
    numbers, accounts, tokens, errors = itertools.count(), list[str](), list[str](), list[str]()

    def write_one_of_each() -> int:
        """Gives how many were refused."""
        account = f"account-{next(numbers)}"
        replies = [
            host.send("POST", f"{LEDGER}/open", {"accounts": [account], "points": 1}),
            host.send("POST", "W/tokens", {"role": "viewer"}),
            host.send("PUT", f"W/files/{account}", account),
        ]
        accounts.extend([account] if replies[0].is_success else [])
        tokens.extend([replies[1].json()["id"]] if replies[1].is_success else [])
        errors.extend(reply.text for reply in replies if not reply.is_success)
        return sum(not reply.is_success for reply in replies)

    def assert_has_all() -> None:
        assert ledger(host, "audit", accounts=accounts) == dict.fromkeys(accounts, 1)
        assert {token["id"] for token in host.ask("GET", "W/tokens")["tokens"]} >= set(tokens)

    with host:
        add_ledger(host)
        assert write_one_of_each() == 0
        with suppress(OSError), ballast.open("wb", buffering=0) as filling:
            while True:
                filling.write(bytes(4096))
        eventually(lambda: write_one_of_each() == 3)
        assert all("No space left" in error or "disk is full" in error for error in errors), errors
        assert_has_all()
        host.ask("POST", "W/tools/time_now", {})

        if ending:
            host.stop(ending)
        ballast.unlink()
        if ending:
            host.start()

        def works_again() -> bool:
            # It starts anew by itself, and then takes another port.
            with suppress(httpx2.TransportError, FileNotFoundError):
                host.url = json.loads((host.data / "host.json").read_text())["url"]
                return write_one_of_each() == 0
            return False

        eventually(works_again)
        assert_has_all()
        host.stop(signal.SIGKILL)
        host.start()
        assert_has_all()
