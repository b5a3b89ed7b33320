"""Requests that are each within their limits, and together want more memory than the cap."""

from contextlib import ExitStack

from client import Client, assert_busy, ok
from crowd import AN_HOUR, answered, begin, recovers, sleep_in
from host_process import eventually
from stated import MIB, Stated
from wire import Connection

FLAGS = ["--max-memory", "256MiB"]
FREE = Stated("bodies of all requests, while they are held whole | first 64 KiB")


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


def test_json_counts_as_it_is_once_parsed(client: Client, held: ExitStack) -> None:
    ok(client.put("quota", calls=1))
    sleep_in(held, client, 1)
    dense = b'{"value":[' + b'{"a":0},' * 150_000 + b"0]}"
    replies = [it.reply() for it in begin(held, client, 3, "tools/probe_echo", dense)]
    # One waits in the queue, where it leaves no room for the others.
    assert {it.status_code for it in replies} == {429, 503}
    assert all("retry-after" in it.headers for it in replies)
    recovers(held, client)
