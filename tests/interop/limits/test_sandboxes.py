"""The pool of sandboxes, and what one of them may hold."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from clock import Clock

from capped import capped
from client import Client, Reply, assert_busy, assert_refused, fresh, ok
from crowd import answered, begin
from host_process import eventually
from stated import Stated
from wire import Connection

ON_THE_HOST = Stated("sandboxes | 128")
CONNECTIONS = Stated("sandboxes.md | previews of one sandbox | 128")
# As docs/sandboxes.md has them.
QUEUE, WAIT, LEASES, JOBS, PREVIEWS = 64, 60, 1024, 32, 64


def enable_bubblewrap(client: Client) -> None:
    words = "bwrap --unshare-all --unshare-user --disable-userns --ro-bind / / --proc /proc true"
    if subprocess.run(words, shell=True, check=False).returncode:
        pytest.skip("it needs bubblewrap 0.8 or later")
    ok(client.post("plugins/bubblewrap", grant_requests=True, grant={"config": {"most": "256"}}))


def lease(client: Client, driver: str = "bubblewrap") -> Reply:
    return client.post("sandboxes", drivers=[driver], name=fresh())


@pytest.fixture
def sandbox(client: Client) -> Iterator[str]:
    enable_bubblewrap(client)
    yield (path := f"sandboxes/{ok(lease(client))['id']}")
    ok(client.send("DELETE", path))


@pytest.mark.parametrize("flag", [2, pytest.param(None, marks=pytest.mark.heavy)])
def test_a_full_host_has_a_queue_then_refuses_and_recovers(
    tmp_path: Path, held: ExitStack, flag: int | None
) -> None:
    most, clock = flag or ON_THE_HOST.number, Clock(tmp_path / "offset")
    with capped(tmp_path, *([f"--max-sandboxes={flag}"] if flag else []), clock=clock) as client:
        enable_bubblewrap(client)
        first, *_ = (ok(lease(client))["id"] for _ in range(most))
        ok(client.enable("js"))
        ok(lease(client, "js"))

        # One holder's requests take turns, so each of these has its own.
        callers = [client.as_new_token() for _ in range(QUEUE + 1)]
        wanted = {"drivers": ["bubblewrap"]}
        waiting = [begin(held, it, 1, "sandboxes", wanted)[0] for it in callers]
        [surplus] = eventually(lambda: answered(waiting))
        waiting.remove(surplus)
        assert_busy(surplus.reply(), 429, f"{QUEUE} are in the queue")
        clock.advance(client.host, WAIT + 1)
        refusals = [it.reply() for it in waiting]
        for refusal in refusals:
            assert_busy(refusal, 429, f"{WAIT}s")
        assert any("--max-sandboxes" in it.text for it in refusals)
        ok(client.send("DELETE", f"sandboxes/{first}"))
        ok(lease(client))


def test_a_lease_too_many_is_refused_until_one_ends(client: Client) -> None:
    ok(client.enable("js"))
    first, *_ = (ok(lease(client, "js"))["id"] for _ in range(LEASES))
    assert_busy(lease(client, "js"), 429, str(LEASES))
    ok(client.send("DELETE", f"sandboxes/{first}"))
    ok(lease(client, "js"))


def test_a_job_too_many_is_refused(client: Client, sandbox: str, held: ExitStack) -> None:
    begin(held, client, JOBS, f"{sandbox}/exec", {"script": "sleep 600"})
    eventually(lambda: ok(client.get(sandbox))["jobs"] == JOBS)
    assert_busy(client.post(f"{sandbox}/exec", script="true"), 429, str(JOBS))
    held.close()
    eventually(lambda: client.post(f"{sandbox}/exec", script="true").is_success)


def test_a_job_that_prints_with_no_end_is_stopped(client: Client, sandbox: str) -> None:
    assert "32 MiB" in client.post(f"{sandbox}/exec", script="yes").text


def test_a_preview_too_many_is_refused(client: Client, sandbox: str) -> None:
    for _ in range(PREVIEWS):
        ok(client.post(f"{sandbox}/previews", port=8000))
    assert_refused(client.post(f"{sandbox}/previews", port=8000), 409, str(PREVIEWS))


def test_a_previews_connection_too_many_is_refused(
    client: Client, sandbox: str, held: ExitStack
) -> None:
    def visit() -> Connection:
        connection = held.enter_context(Connection(client.as_stranger()))
        connection.head("GET", "/", 0, Host=urlsplit(link).netloc)
        return connection

    # Perl is part of every Debian. It listens, and never answers.
    server = 'my $s = IO::Socket::INET->new(LocalPort => 8000, Listen => 999); open F, ">up"; sleep'
    begin(held, client, 1, f"{sandbox}/exec", {"script": f"perl -MIO::Socket -e '{server}'"})
    eventually(lambda: client.get("files/up").is_success)
    link = ok(client.post(f"{sandbox}/previews", port=8000))["url"]
    visits = [visit() for _ in range(CONNECTIONS.number + 1)]
    [surplus] = eventually(lambda: answered(visits))
    assert_refused(surplus.reply(), 429, "too many connections")
