"""Thousands of requests to a model that never answers."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from clock import Clock

import attempts as to
from capped import CAP as USUAL_CAP
from capped import capped, memory_of
from client import Client, assert_busy, ok
from crowd import AN_HOUR, begin
from host_process import eventually
from model import Model
from stated import GIB, Stated
from upstream import Silent

# The cap counts each instance's stack and memory in full, though it touches little of them.
CAP = 12 * GIB
FLAGS = ["--max-memory", "8GiB"]
STREAMS = Stated("models | 4,096 requests")
RUNS = Stated("agents | 2,048 runs")
PATIENCE = Stated("agents | 5 minutes")
CHAT = "openai/chat/completions"
HELLO = {"model": "m", "messages": [{"role": "user", "content": "hello"}]}


def until_asked(silent: Silent, count: int) -> None:
    eventually(lambda: silent.count == count)


def take(held: ExitStack, client: Client, silent: Silent, sixteenths: int) -> None:
    ok(to.model(client, "m", silent.url, retries=0, timeout_ms=AN_HOUR))
    for _ in range(sixteenths):
        wanted = silent.count + STREAMS.number // 16
        begin(held, client, STREAMS.number // 16, CHAT, HELLO)
        until_asked(silent, wanted)


def test_a_full_pool_refuses_and_keeps_its_last_eighth_for_the_modest(
    client: Client, held: ExitStack, silent: Silent, model: Model
) -> None:
    most = STREAMS.number
    for sixteenths in [14, 1, 1]:
        other = client.in_new_workspace()
        take(held, other, silent, sixteenths)
        assert_busy(other.send("POST", CHAT, HELLO), 503, f"{most} at once")
    ok(to.model(client, "m", model.url))
    assert_busy(client.send("POST", CHAT, HELLO), 503, f"{most} at once")
    ok(client.call("probe_echo"))
    assert memory_of(client.host, "VmHWM") < USUAL_CAP
    held.close()
    eventually(lambda: client.send("POST", CHAT, HELLO).is_success)


@pytest.mark.heavy
def test_a_run_waits_for_a_place_and_then_fails(
    tmp_path: Path, held: ExitStack, silent: Silent
) -> None:
    clock = Clock(tmp_path / "offset")
    with capped(tmp_path, *FLAGS, cap=CAP, clock=clock) as client:
        thread = to.thread(client, silent.url)
        take(held, client, silent, 14)
        ok(client.post(f"{thread}/messages", text="hello"))
        while (run := ok(client.get(thread))["run"])["status"] != "failed":
            assert clock.ahead < 2 * PATIENCE.number
            clock.advance(client.host, 10)
        assert clock.ahead > PATIENCE.number - 30
        assert STREAMS.spelling in run["error"]["message"]


@pytest.mark.heavy
def test_a_run_too_many_is_refused_until_one_ends(client: Client, silent: Silent) -> None:
    last = to.thread(client, silent.url)
    for _ in range(RUNS.number):
        running = ok(client.post("threads", agent="a", message={"text": "hello"}))["id"]
    assert_busy(client.post(f"{last}/messages", text="hello"), 429, RUNS.spelling)
    ok(client.post(f"threads/{running}/cancel"))
    eventually(lambda: client.post(f"{last}/messages", text="hello").is_success)
    ok(client.send("DELETE", f"/v1/workspaces/{client.workspace}"))
