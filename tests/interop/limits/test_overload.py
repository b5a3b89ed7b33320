"""Too much at once gets 429 or 503 with `Retry-After`, and then the host serves again."""

import resource
import time
from contextlib import ExitStack
from functools import partial

import pytest
from stdio import Stdio

from client import Client, assert_busy, fresh, ok
from crowd import AN_HOUR, answered, begin, recovers, running_in, sleep_in, until_running
from host_process import eventually
from stated import MIB, Stated
from wire import Connection

IN_A_WORKSPACE = Stated("calls at once in a workspace with no such quota | 256")
ON_THE_HOST = Stated("calls | 896 at once")
QUEUE = Stated("calls at once in a workspace with no such quota | at least 64")
QUEUE_TIME = Stated("calls at once in a workspace with no such quota | for 2 s")
NESTED = Stated("calls | 128 more")
FIRINGS = Stated("triggers | 192 on")
FIRINGS_IN_A_WORKSPACE = Stated("triggers | 16 firings")
UNANSWERED = Stated("MCP on stdio | 2,048")
CONNECTIONS = Stated("HTTP | 10,000 connections")
ANONYMOUS = Stated("HTTP | 300 requests a minute")


def test_a_full_workspace_refuses_all_that_wait_and_holds_up_no_other(
    admin: Client, client: Client, held: ExitStack
) -> None:
    most = IN_A_WORKSPACE.number
    sleep_in(held, client, most)
    ok(admin.call("time_now"))
    for connection in begin(held, client, 2 * most, "tools/probe_echo", {}):
        assert_busy(connection.reply(), 429, f"{most} calls at once", "--calls")
    recovers(held, client)


def test_a_full_pool_refuses_and_keeps_its_last_eighth_for_the_modest(
    client: Client, held: ExitStack
) -> None:
    assert "cannot reserve the instance pool" not in client.host.log.read_text()
    most = ON_THE_HOST.number
    ok(client.put("quota", calls=most))
    sleep_in(held, client, most * 7 // 8)
    assert_busy(client.call("probe_echo"), 503, f"{most} at once")
    others = [client.in_new_workspace() for _ in range(2)]
    for other in others:
        sleep_in(held, other, most // 16)
    newcomer = client.in_new_workspace()
    ok(newcomer.enable("probe"))
    assert_busy(newcomer.call("probe_echo"), 503, f"{most} at once")
    recovers(held, client)


def test_so_many_wait_in_the_shortest_queue_and_get_their_turn(
    client: Client, held: ExitStack
) -> None:
    ok(client.put("quota", calls=1))
    with ExitStack() as sleeper:
        sleep_in(sleeper, client, 1)
        waiting = begin(held, client, QUEUE.number + 1, "tools/probe_echo", {})
        eventually(lambda: answered(waiting))
    assert sorted(it.reply().status_code for it in waiting) == [200] * QUEUE.number + [429]


def test_a_call_waits_in_the_queue_before_it_is_refused(client: Client, held: ExitStack) -> None:
    ok(client.put("quota", calls=1))
    sleep_in(held, client, 1)
    began = time.monotonic()
    assert_busy(client.call("probe_echo"), 429, "--calls")
    assert time.monotonic() - began >= QUEUE_TIME.number
    recovers(held, client)


def test_nested_calls_have_a_pool_of_their_own(client: Client, held: ExitStack) -> None:
    most, sleep = NESTED.number, {"tool": "probe_sleep", "arguments": {"ms": AN_HOUR}}
    for share in [most * 7 // 8, most // 16, most // 16]:
        other = client.in_new_workspace()
        ok(other.enable("probe", tools=["probe_*"], timeout_ms=AN_HOUR))
        calls = begin(held, other, share + 1, "tools/probe_call", sleep)
        [refused] = eventually(partial(answered, calls))
        assert f"nested calls, of {most} at once" in refused.reply().text
    assert f"{most} at once" in client.call("probe_call", tool="probe_echo").text
    ok(client.call("probe_echo"))
    held.close()
    eventually(lambda: client.call("probe_call", tool="probe_echo").is_success)


def test_firings_past_the_hosts_most_wait_their_turn(client: Client) -> None:
    each = FIRINGS_IN_A_WORKSPACE.number
    *busy, last = (client.in_new_workspace() for _ in range(FIRINGS.number // each + 1))
    sleep = {"cron": "0 0 1 1 *", "tool": "probe_sleep", "arguments": {"ms": AN_HOUR}}
    for workspace in [*busy, last]:
        ok(workspace.enable("probe", timeout_ms=AN_HOUR))
        ok(workspace.put("triggers/t", **sleep))
        for _ in range(each + 1):
            ok(workspace.post("triggers/t/run"))
        until_running(workspace, 0 if workspace is last else each)
    assert [running_in(it) for it in [*busy, last]] == [each] * len(busy) + [0]
    for workspace in busy:
        ok(client.send("DELETE", f"/v1/workspaces/{workspace.workspace}"))
    until_running(last, each)
    ok(client.send("DELETE", f"/v1/workspaces/{last.workspace}"))


@pytest.mark.heavy
def test_the_input_on_stdio_waits_until_answers_are_taken(client: Client) -> None:
    def have_run(count: int) -> bool:
        return bool(ok(client.call("probe_kv_increment", key="calls", by=0))["result"] == count)

    most = UNANSWERED.number
    with Stdio(client) as stdio:
        # No socket holds this answer, so all that follow it wait to be written.
        stdio.call(0, "probe_big", b'{"bytes":%d}' % (15 * MIB))
        eventually(stdio.has_answer)
        for serial in range(1, most + 100):
            stdio.call(serial, "probe_kv_increment", b'{"key":"calls"}')
            if serial % 100 == 0 and serial < most:
                eventually(partial(have_run, serial))
        eventually(partial(have_run, most - 1))
        until_running(client, 0)
        assert have_run(most - 1)
        assert {stdio.answer()["id"] for _ in range(most + 100)} == set(range(most + 100))


def test_a_connection_too_many_is_told_so(client: Client, held: ExitStack) -> None:
    if resource.getrlimit(resource.RLIMIT_NOFILE)[0] < CONNECTIONS.number + 1000:
        pytest.skip("the system allows too few open files")
    first = held.enter_context(Connection(client))
    for count in range(1, CONNECTIONS.number):
        connection = held.enter_context(Connection(client))
        # Lets the host catch up, since a full backlog costs a second.
        if count % 100 == 0:
            connection.head("GET", "/healthz", 0)
            assert connection.reply().is_success
    with Connection(client) as surplus:
        surplus.socket.settimeout(20)
        assert_busy(surplus.post("tools/probe_echo", {}).reply(), 503, CONNECTIONS.spelling)
    ok(first.post("tools/probe_echo", {}).reply())
    held.close()
    eventually(lambda: client.call("probe_echo").is_success)


def test_a_stranger_is_slowed_and_one_with_a_token_is_not(client: Client) -> None:
    stranger = client.as_stranger()
    replies = (stranger.get(f"/shared/{fresh()}") for _ in range(100 * ANONYMOUS.number))
    count, refusal = next(it for it in enumerate(replies) if it[1].status_code == 429)
    assert count >= ANONYMOUS.number
    assert_busy(refusal, 429, ANONYMOUS.spelling)
    ok(client.call("probe_echo"))
    eventually(lambda: stranger.get("/shared/none").status_code == 404)
