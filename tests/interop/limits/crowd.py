"""Many requests that stay open, until the stack that holds them is closed."""

from contextlib import ExitStack

from client import Client, ok
from host_process import eventually
from wire import Connection

AN_HOUR = 3_600_000


def begin(held: ExitStack, client: Client, count: int, path: str, body: object) -> list[Connection]:
    return [held.enter_context(Connection(client)).post(path, body) for _ in range(count)]


def running_in(client: Client) -> int:
    return int(ok(client.get("quota"))["calls_running"])


def until_running(client: Client, count: int) -> None:
    eventually(lambda: running_in(client) == count)


def sleep_in(held: ExitStack, client: Client, count: int) -> None:
    ok(client.enable("probe", timeout_ms=AN_HOUR))
    begin(held, client, count, "tools/probe_sleep", {"ms": AN_HOUR})
    until_running(client, count)


def answered(connections: list[Connection]) -> list[Connection]:
    return [it for it in connections if it.has_answer()]


def recovers(held: ExitStack, client: Client) -> None:
    held.close()
    until_running(client, 0)
    ok(client.call("probe_echo"))
