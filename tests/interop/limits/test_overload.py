"""Too much at once gets 429 or 503 with `Retry-After`, and then the host serves again."""

import resource
from contextlib import ExitStack

import pytest

from client import Client, assert_busy, fresh, ok
from crowd import begin, recovers, sleep_in
from host_process import eventually
from stated import Stated
from wire import Connection

IN_A_WORKSPACE = Stated("calls at once in a workspace with no such quota | 256")
ON_THE_HOST = Stated("calls | 896 at once")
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
