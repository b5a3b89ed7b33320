"""How long the built-in plugins wait, on a clock that is put forward as in test_waits.py."""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import pytest
from clock import Clock
from mcp_server import WITH_SESSIONS, McpServer
from test_built_in_services import ask, enable
from test_sandboxes import enable_bubblewrap
from test_waits import MARGIN, assert_lasts

import attempts as to
from client import Client, assert_refused, fresh, ok
from crowd import AN_HOUR, begin
from host_process import eventually
from hosts import Host
from stated import MIB, Stated
from upstream import Silent, running

Request = tuple[str, Any]
HAY = 32 * MIB


def fetching(client: Client, server: Silent) -> Request:
    ok(client.enable("fetch", hosts=[server.address], timeout_ms=AN_HOUR))
    return "tools/fetch_url", {"url": server.url}


def searching(client: Client, server: Silent) -> Request:
    grant = {"hosts": [server.address], "config": {"url": server.url}, "timeout_ms": AN_HOUR}
    ok(client.enable("web-search", **grant))
    return "tools/web-search_query", {"query": "a"}


def enabling(plugin: str, setting: str) -> Callable[[Client, Silent], Request]:
    return lambda _, server: (
        f"plugins/{plugin}",
        {"grant": {"hosts": [server.address], "config": {setting: server.url}}},
    )


SILENCES = {
    Stated("built-in-tools.md | time | 25 s"): fetching,
    Stated("built-in-tools.md | text | and 25 s"): searching,
    Stated("openapi.md | the document | 20 s"): enabling("openapi", "spec"),
    Stated("mcp-servers.md | a listing | 20 s"): enabling("mcp", "url"),
}
WALK = Stated("built-in-tools.md | time of `list`, `glob` and `grep` | 20 s")
PROGRAM = Stated("mcp-servers.md | a listing | 25 s")
FAREWELL = Stated("mcp-servers.md | sessions | 2 s")
ROUNDS = Stated("mcp-servers.md | `input_required` has only a `requestState` | 20")
SCRIPT = Stated("skills.md | `skills_run` | 120 s")


class Rousing(Clock):
    """Also wakes the threads that a call moves to once it has computed for a while."""

    def advance(self, host: Host, seconds: int) -> None:
        super().advance(host, seconds)
        # No request reaches them, but a stop interrupts every wait for events.
        os.kill(host.pid, signal.SIGSTOP)
        os.waitpid(host.pid, os.WUNTRACED)
        os.kill(host.pid, signal.SIGCONT)


@pytest.fixture(scope="module")
def clock(tmp_path_factory: pytest.TempPathFactory) -> Clock:
    return Rousing(tmp_path_factory.mktemp("clock") / "offset")


@pytest.fixture
def server() -> Iterator[McpServer]:
    with running(McpServer()) as server:
        yield server


def has_open(host: Host, name: str) -> bool:
    with suppress(OSError):
        return any(name in it.readlink().name for it in Path(f"/proc/{host.pid}/fd").iterdir())
    return False


def until_sleeping(client: Client) -> None:
    """Until a sandbox of the host's runs `sleep`."""

    def sleeps(pid: str) -> bool:
        process = Path("/proc", pid)
        try:
            children = " ".join(it.read_text() for it in process.glob("task/*/children"))
            return (process / "comm").read_text() == "sleep\n" or any(map(sleeps, children.split()))
        except OSError:
            return False

    eventually(lambda: sleeps(str(client.host.pid)))


@pytest.mark.parametrize("stated", SILENCES, ids=str)
def test_a_silent_server_is_given_up(
    client: Client, clock: Clock, held: ExitStack, silent: Silent, stated: Stated
) -> None:
    [waiting] = begin(held, client, 1, *SILENCES[stated](client, silent))
    eventually(lambda: silent.count)
    assert_lasts(stated, client, clock, waiting.has_answer)
    assert_refused(waiting.reply(), 422, "timed out")


@pytest.mark.parametrize("files", [1, 1000])
def test_a_long_search_ends_with_what_it_has_found(
    client: Client, clock: Clock, held: ExitStack, files: int
) -> None:
    # A word's boundary in text that is not ASCII takes the slowest engine.
    pattern, line = r"\b(?:\w+ ?){40}\d|needle", ("éé " * 100 + "\n").encode()
    ok(client.enable("files", files="read", timeout_ms=AN_HOUR))
    hay = f"hay-{fresh()}"
    ok(client.send("PUT", "files/a-needle", b"needle"))
    ok(client.send("PUT", f"files/{hay}", line * (HAY // files // len(line))))
    [stored] = client.host.log.parent.rglob(hay)
    for name in to.names(files - 1):
        os.link(stored, f"{stored}-{name}")
    ok(client.call("files_grep", pattern="needle", path="a-needle"))
    [search] = begin(held, client, 1, "tools/files_grep", {"pattern": pattern})
    eventually(lambda: has_open(client.host, hay))
    assert_lasts(WALK, client, clock, search.has_answer)
    found = str(ok(search.reply())["result"])
    assert "a-needle" in found
    assert f"Stopped after {WALK.number}s" in found


def test_a_silent_program_is_given_up(client: Client, clock: Clock, held: ExitStack) -> None:
    enable_bubblewrap(client)
    grant = {"sandboxes": ["linux"], "config": {"command": "sleep 3600"}}
    [waiting] = begin(held, client, 1, "plugins/mcp", {"grant": grant})
    until_sleeping(client)
    assert_lasts(PROGRAM, client, clock, waiting.has_answer)
    assert_refused(waiting.reply(), 422, "has not answered in time")


def test_the_end_of_a_session_is_waited_for_only_so_long(client: Client, server: McpServer) -> None:
    server.revision = WITH_SESSIONS
    ok(client.enable("mcp", **server.grant()))
    server.instead["DELETE"] = None
    start = time.monotonic()
    ok(client.enable("mcp", **server.grant()))
    assert FAREWELL.number <= time.monotonic() - start < FAREWELL.number + MARGIN


def test_a_call_that_is_always_put_off_is_given_up(
    client: Client, clock: Clock, held: ExitStack, server: McpServer
) -> None:
    def is_over() -> bool:
        clock.advance(client.host, 1)
        return call.has_answer()

    server.result = {"resultType": "input_required", "requestState": "a"}
    ok(client.enable("mcp", **server.grant()))
    [call] = begin(held, client, 1, "tools/mcp_a", {})
    eventually(is_over)
    assert_refused(call.reply(), 422, f"{ROUNDS.number} requests")
    assert server.count("tools/call") == ROUNDS.number


def test_a_skills_script_is_stopped(client: Client, clock: Clock, held: ExitStack) -> None:
    enable_bubblewrap(client)
    enable(client, "skills")
    texts = {"SKILL.md": "---\nname: a\ndescription: x\n---\n", "a.sh": "sleep 3600"}
    ok(ask(client, "skills.add", files=[{"path": k, "text": v} for k, v in texts.items()]))
    [run] = begin(held, client, 1, "tools/skills_run", {"name": "a", "script": "a.sh"})
    until_sleeping(client)
    assert_lasts(SCRIPT, client, clock, run.has_answer)
    assert_refused(run.reply(), 422, f"{SCRIPT.number}s")
