"""Thousands of requests to a model that never answers."""

from contextlib import ExitStack

import pytest

import attempts as to
from capped import CAP as USUAL_CAP
from capped import memory_of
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
CHAT = "openai/chat/completions"
HELLO = {"model": "m", "messages": [{"role": "user", "content": "hello"}]}


def until_asked(silent: Silent, count: int) -> None:
    eventually(lambda: silent.count == count)


def test_a_full_pool_refuses_and_keeps_its_last_eighth_for_the_modest(
    client: Client, held: ExitStack, silent: Silent, model: Model
) -> None:
    most = STREAMS.number
    for sixteenths in [14, 1, 1]:
        other = client.in_new_workspace()
        ok(to.model(other, "m", silent.url, retries=0, timeout_ms=AN_HOUR))
        for _ in range(sixteenths):
            wanted = silent.count + most // 16
            begin(held, other, most // 16, CHAT, HELLO)
            until_asked(silent, wanted)
        assert_busy(other.send("POST", CHAT, HELLO), 503, f"{most} at once")
    ok(to.model(client, "m", model.url))
    assert_busy(client.send("POST", CHAT, HELLO), 503, f"{most} at once")
    ok(client.call("probe_echo"))
    assert memory_of(client.host, "VmHWM") < USUAL_CAP
    held.close()
    eventually(lambda: client.send("POST", CHAT, HELLO).is_success)


@pytest.mark.heavy
def test_a_run_too_many_is_refused_until_one_ends(client: Client, silent: Silent) -> None:
    last = to.thread(client, silent.url)
    for _ in range(RUNS.number):
        running = ok(client.post("threads", agent="a", message={"text": "hello"}))["id"]
    assert_busy(client.post(f"{last}/messages", text="hello"), 429, RUNS.spelling)
    ok(client.post(f"threads/{running}/cancel"))
    eventually(lambda: client.post(f"{last}/messages", text="hello").is_success)
    ok(client.send("DELETE", f"/v1/workspaces/{client.workspace}"))
