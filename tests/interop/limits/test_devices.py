"""The limits of docs/devices.md and docs/peer-protocol.md."""

from collections.abc import Callable
from contextlib import ExitStack

import pytest
from peer import CALL, Peer

from attempts import names
from client import Client, Reply, assert_busy, assert_refused, ok
from host_process import eventually


def declare(peer: Peer, tools: list[str], description: str = "x") -> Reply:
    declared = [{"name": it, "description": description} for it in tools]
    return peer.call("tools.declare", tools=declared)


@pytest.mark.parametrize(
    ("most", "attempt"),
    [
        (32, lambda peer, n: declare(peer, names(n))),
        (32, lambda peer, n: declare(peer, ["x" * n])),
        (2048, lambda peer, n: declare(peer, ["a"], "x" * n)),
    ],
    ids=["tools", "name", "description"],
)
def test_what_a_peer_declares_is_bounded(
    client: Client, held: ExitStack, most: int, attempt: Callable[[Peer, int], Reply]
) -> None:
    peer = Peer(held, client, token=client.token)
    ok(attempt(peer, most))
    assert_refused(attempt(peer, most + 1), 400, str(most))


def test_a_peer_declares_only_so_often(client: Client, held: ExitStack) -> None:
    peer = Peer(held, client, token=client.token)
    statuses = [declare(peer, ["a"]).status_code for _ in range(60)]
    assert (statuses[:30], statuses[-1]) == ([200] * 30, 429)
    ok(peer.call("ping"))


def test_a_head_that_is_too_long_ends_the_connection(client: Client, held: ExitStack) -> None:
    peer = Peer(held, client, token=client.token)
    ok(peer.call("ping\npadding: ".ljust(4096, "x")))
    peer.send(CALL, 3, "ping\npadding: ".ljust(4097, "x"), {})
    event, body = peer.receive()
    assert event == "goodbye"
    assert b"4096" in body


def test_so_many_devices_wait_from_one_address(client: Client, held: ExitStack) -> None:
    greetings = [Peer(held, client, pair=True).greeting for _ in range(17)]
    assert greetings == ["pairing"] * 16 + ["goodbye"]
    held.close()
    eventually(lambda: not ok(client.get("pairings"))["pairings"])
    assert Peer(held, client, pair=True).greeting == "pairing"


def test_wrong_codes_are_slowed(client: Client) -> None:
    replies = [client.post("pairings/BBBB-BBBB") for _ in range(120)]
    assert {it.status_code for it in replies[:60]} == {404}
    assert_busy(next(it for it in replies if it.status_code != 404), 429)


def test_a_member_claims_so_many_devices(client: Client) -> None:
    member = client.as_new_member()

    def claim() -> Reply:
        with ExitStack() as held:
            return member.post(f"pairings/{Peer(held, client, pair=True).told['code']}")

    for _ in range(100):
        ok(claim())
    assert_refused(claim(), 409, "100 devices")


def test_a_registration_token_lives_ten_years_at_most(client: Client) -> None:
    ok(client.post("registrations", expires_in=10 * 365 * 24 * 3600))
    assert_refused(client.post("registrations", expires_in=10 * 366 * 24 * 3600 + 1), 400, "10")


@pytest.mark.heavy
def test_a_registration_token_too_many_is_refused(client: Client) -> None:
    for _ in range(1000):
        ok(client.post("registrations"))
    assert_refused(client.post("registrations"), 409, "1000")


@pytest.mark.heavy
def test_a_persons_connection_too_many_is_refused(client: Client, held: ExitStack) -> None:
    peers = [Peer(held, client, token=client.token) for _ in range(2001)]
    assert [it.greeting for it in peers] == ["welcome"] * 2000 + ["goodbye"]
    assert "2000 connections" in peers[-1].told["error"]["message"]
    peers[0].socket.close()
    eventually(lambda: Peer(held, client, token=client.token).greeting == "welcome")
