"""How many there may be: each is made until there are the most, and the next is refused."""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

import attempts as to
from client import Client, Reply, assert_refused, fresh, ok
from stated import MIB, Stated
from upstream import Upstream


@dataclass
class Count:
    quote: str
    add: Callable[[Client], Reply]
    by_member: bool = False
    status: int = 409
    is_heavy: bool = False

    def __post_init__(self) -> None:
        self.stated = Stated(self.quote)


COUNTS = [
    Count(
        "a workspace | 256 rules", lambda c: c.put(f"policy/{fresh()}_*", policy="deny"), status=400
    ),
    Count("people | 100 tokens", lambda c: c.post("tokens", role="member"), by_member=True),
    Count("models | 256 models", to.model),
    Count("models | 256 budgets", lambda c: c.put(f"budgets/{fresh()}", limit=1, period="daily")),
    Count("agents | 256 in a workspace", to.agent),
    Count(
        "projects | 100 for a person", lambda c: c.post("projects", name=fresh()), by_member=True
    ),
    Count("triggers | 256 in a workspace", to.trigger),
    Count("a workspace | 10,000 tokens", lambda c: c.post("tokens", role="member"), is_heavy=True),
    Count(
        "agents | 2,000 versions", lambda c: to.agent(c, "a", instructions=fresh()), is_heavy=True
    ),
]
LINKS = Stated("threads | 20 links")
QUEUED = Stated("threads | 32 queued")
APPROVALS = Stated("approvals | with 8 MiB for a caller")
SESSIONS = Stated("MCP sessions | 256 for a token")


@pytest.mark.parametrize(
    "count",
    [pytest.param(it, marks=[pytest.mark.heavy] if it.is_heavy else []) for it in COUNTS],
    ids=lambda it: str(it.stated),
)
def test_the_one_after_the_last_is_refused(client: Client, count: Count) -> None:
    client = client.as_new_member() if count.by_member else client
    for _ in range(count.stated.number):
        ok(count.add(client))
    assert_refused(count.add(client), count.status, count.stated.spelling)


def test_a_thread_has_so_many_links(client: Client) -> None:
    links = f"{to.thread(client, to.NOWHERE)}/links"
    for _ in range(LINKS.number):
        ok(client.post(links))
    assert_refused(client.post(links), 409, LINKS.spelling)


def test_so_many_messages_wait_behind_a_run(client: Client, upstream: Upstream) -> None:
    thread = to.thread(client, f"{upstream.url}/silent")
    for _ in range(1 + QUEUED.number):
        ok(client.post(f"{thread}/messages", text="hello", mode="queue"))
    assert_refused(client.post(f"{thread}/messages", text="hi", mode="queue"), 429, QUEUED.spelling)
    ok(client.post(f"{thread}/cancel"))
    ok(client.post(f"{thread}/messages", text="hello", mode="queue"))


def test_a_session_too_many_ends_the_longest_unused(client: Client) -> None:
    first, second, *_ = (to.session(client) for _ in range(SESSIONS.number))
    assert to.ping(client, first) == 200
    to.session(client)
    assert (to.ping(client, first), to.ping(client, second)) == (200, 404)


def test_a_callers_approvals_hold_so_many_bytes(client: Client) -> None:
    ok(client.put("policy/probe_echo", policy="ask"))
    for _ in range(APPROVALS.number // MIB):
        assert "approval_required" in client.call("probe_echo", value=fresh().ljust(MIB - 64)).text
    reply = client.call("probe_echo", value=fresh().ljust(MIB - 64))
    assert_refused(reply, 429, APPROVALS.spelling)
