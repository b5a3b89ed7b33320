"""Requests that are each within their limits, and together want more memory than the cap."""

from contextlib import ExitStack

from stdio import Stdio

from client import Client, assert_busy, assert_refused, ok
from crowd import AN_HOUR, answered, begin, recovers, sleep_in, until_running
from host_process import eventually
from stated import MIB, Stated
from wire import Connection

FLAGS = ["--max-memory", "256MiB"]
FREE = Stated("bodies of all requests, while they are held whole | first 64 KiB")
DENSEST = b"[" + b'{"a":0},' * 2_000_000 + b"0]"


def test_calls_that_together_want_more_than_the_cap_are_refused(
    client: Client, held: ExitStack
) -> None:
    ok(client.enable("probe", timeout_ms=AN_HOUR))
    greedy = begin(held, client, 24, "tools/probe_allocate", {"mib": 100, "hold_ms": AN_HOUR})
    eventually(lambda: len(answered(greedy)) >= 22)
    for connection in answered(greedy):
        assert_busy(connection.reply(), 503, "--max-memory")
    recovers(held, client)
    ok(client.call("probe_allocate", mib=100))


def test_bodies_that_together_are_larger_than_the_cap_are_refused(
    client: Client, held: ExitStack
) -> None:
    unfinished = []
    for _ in range(200):
        unfinished.append(connection := held.enter_context(Connection(client)))
        connection.head("POST", "tools/probe_echo", 16 * MIB)
        connection.offer(b" " * MIB, 15 * MIB)
    eventually(lambda: len(answered(unfinished)) >= 190)
    for connection in answered(unfinished):
        assert_busy(connection.reply(), 503, "bodies", "--max-memory")
    ok(client.call("probe_echo", value="x" * (FREE.number - 16)))
    held.close()
    eventually(lambda: client.call("probe_echo", value="x" * 15 * MIB).is_success)


def test_json_that_could_never_fit_is_refused_before_it_is_parsed(client: Client) -> None:
    for path in ["tools/probe_echo", "mcp", "openai/chat/completions"]:
        reply = client.send("POST", path, b'{"value":' + DENSEST + b"}")
        assert_refused(reply, 413, "256 MiB", "--max-memory")
    with Stdio(client) as stdio:
        stdio.call(1, "probe_echo", b'{"value":' + DENSEST + b"}")
        answer = stdio.answer()
        assert answer["id"] == 1
        assert "--max-memory" in answer["error"]["message"]
        stdio.assert_serves()


def test_lines_on_stdio_are_charged_until_they_are_answered(client: Client) -> None:
    ok(client.enable("probe", timeout_ms=AN_HOUR))
    large = b'{"value":"%s"}' % (b"x" * MIB)
    with Stdio(client) as stdio:
        stdio.call(
            1, "probe_sleep", b'{"ms":%d}' % AN_HOUR, meta=b'{"a":[%s0]}' % (b"0," * 800_000)
        )
        until_running(client, 1)
        assert_busy(client.send("POST", "tools/probe_echo", large), 503, "bodies")
        ok(client.as_new_token().send("POST", "tools/probe_echo", large))
        stdio.call(2, "probe_echo", large)
        answer = stdio.answer()
        assert answer["id"] == 2
        assert "--max-memory" in answer["error"]["message"]
        stdio.assert_serves()
        stdio.cancel(1)
        eventually(lambda: client.send("POST", "tools/probe_echo", large).is_success)


def test_unfinished_lines_that_together_are_larger_than_the_cap_are_refused(
    client: Client, held: ExitStack
) -> None:
    unfinished = [held.enter_context(Stdio(client)) for _ in range(100)]
    for stdio in unfinished:
        stdio.socket.sendall(b" " * 30 * MIB)
    refused = [it for it in unfinished if it.has_answer()]
    assert len(refused) >= 90
    for stdio in refused:
        assert "--max-memory" in stdio.answer()["error"]["message"]
        stdio.socket.sendall(b"the rest of the line\n")
        stdio.assert_serves()
    held.close()
    eventually(lambda: client.call("probe_echo", value="x" * MIB).is_success)


def test_json_counts_as_it_is_once_parsed(client: Client, held: ExitStack) -> None:
    ok(client.put("quota", calls=1))
    sleep_in(held, client, 1)
    dense = b'{"value":[' + b'{"a":0},' * 150_000 + b"0]}"
    replies = [it.reply() for it in begin(held, client, 3, "tools/probe_echo", dense)]
    # One waits in the queue, where it leaves no room for the others.
    assert {it.status_code for it in replies} == {429, 503}
    assert all("retry-after" in it.headers for it in replies)
    recovers(held, client)
