"""The counts of a fleet: its devices, their offers, and what its services hold."""

import resource
import time
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest
from bounds import Bound, Tally, cases
from clock import Clock
from peer import Peer

from capped import capped
from client import Client, Reply, assert_busy, assert_refused, fresh, ok
from stated import Stated
from wire import Connection

WINDOWS = Stated("telemetry.md | a query | 5,000")
WAITING = Stated("devices.md | codes | 1,000 devices")
CONNECTIONS = Stated("devices.md | connections | 10,000")
OFFERS = Stated("peer-protocol.md | an offer | 2,000")
OFFER = """v=0
o=- {serial} 1 IN IP4 127.0.0.1
s=-
t=0 0
a=group:BUNDLE 0
m=application 9 UDP/DTLS/SCTP webrtc-datachannel
c=IN IP4 0.0.0.0
a=mid:0
a=ice-ufrag:some
a=ice-pwd:a0password0of0some0length
a=fingerprint:sha-256 {digest}
a=setup:actpass
a=sctp-port:5000
"""


def levels(client: Client, count: int) -> Reply:
    config = {"levels": ",".join(str(n + 1) for n in range(count))}
    return client.post("plugins/gameplay", grant_requests=True, grant={"config": config})


def spend(client: Client, length: int) -> Reply:
    path = "services/gameplay/methods/spend"
    return client.post(path, request="x" * length, amount=1, reason="x")


def item(client: Client, _: int) -> Reply:
    return client.send("PUT", f"services/content/http/items/{fresh()}/any?kind=audio", b"x")


BOUNDS = [
    Bound("gameplay.md | text | up to 100 entries", levels, 422),
    Bound("gameplay.md | text | up to 64 characters", spend),
    Tally("content.md | the catalog | 2,000", item, 409, is_heavy=True),
]


def source(serial: int, each: int) -> str:
    """An address of loopback, which so many share."""
    return f"127.0.1.{1 + serial // each}"


@pytest.mark.parametrize("bound", cases(BOUNDS))
def test_a_service_refuses_past_its_limit(client: Client, bound: Bound) -> None:
    ok(client.post(f"plugins/{bound.stated.page.removesuffix('.md')}", grant_requests=True))
    bound.check(client)


def test_a_query_gives_so_many_windows(client: Client, held: ExitStack) -> None:
    def report(moments: range) -> None:
        readings = [{"at": at, "custom": {"a": 1}} for at in moments]
        ok(sensor.call("POST services/telemetry/methods/report", readings=readings))

    def query() -> Reply:
        path = "services/telemetry/methods/query"
        return client.post(path, device="lamp", metric="custom.a", step="1ms")

    ok(client.post("plugins/telemetry", grant_requests=True))
    sensor = Peer(held, client, registration=ok(client.post("registrations"))["token"], name="lamp")
    now = int(time.time() * 1000)
    for start in range(now - WINDOWS.number, now, 250):
        report(range(start, start + 250))
    assert len(ok(query())["result"]["windows"]) == WINDOWS.number
    report(range(now, now + 1))
    assert_refused(query(), 400, WINDOWS.spelling)


@pytest.mark.heavy
def test_so_many_devices_wait_in_a_workspace(client: Client, held: ExitStack) -> None:
    peers = [Peer(held, client, source(n, 10), pair=True) for n in range(WAITING.number + 1)]
    assert [it.greeting for it in peers] == ["pairing"] * WAITING.number + ["goodbye"]
    assert "too many devices" in peers[-1].told["error"]["message"]


@pytest.mark.heavy
def test_so_many_offers_are_open_at_once(tmp_path: Path, held: ExitStack) -> None:
    # On a slow clock, so that the first is still open at the last.
    (clock := Clock(tmp_path / "offset")).file.write_text("+0 x0.2\n")
    client = held.enter_context(capped(tmp_path, clock=clock))
    url, each = client.host.url + client.path("peers/webrtc"), 50
    for serial in range(OFFERS.number + 1):
        if serial % each == 0:
            transport = httpx2.HTTPTransport(local_address=source(serial, each), verify=False)
            http = held.enter_context(httpx2.Client(transport=transport, trust_env=False))
        reply = http.post(url, content=OFFER.format(serial=serial, digest=bytes(32).hex(":")))
        assert serial == OFFERS.number or reply.status_code == 201, reply.text
    assert_refused(reply, 503, OFFERS.spelling)


@pytest.mark.heavy
def test_a_peer_counts_among_the_hosts_connections(tmp_path: Path, held: ExitStack) -> None:
    if resource.getrlimit(resource.RLIMIT_NOFILE)[0] < CONNECTIONS.number + 1000:
        pytest.skip("the system allows too few open files")
    # A host of its own has no connection that an earlier test has left.
    with capped(tmp_path) as client:
        peer = Peer(held, client, token=client.token)
        for count in range(1, CONNECTIONS.number):
            connection = held.enter_context(Connection(client))
            # Lets the host catch up, since a full backlog costs a second.
            if count % 100 == 0:
                connection.head("GET", "/healthz", 0)
                assert connection.reply().is_success
        assert_busy(client.get("/readyz"), 503, CONNECTIONS.spelling)
        ok(peer.call("ping"))
