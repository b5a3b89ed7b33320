"""A service's methods and events."""

from random import Random

from client import events, expect
from scene import ACCOUNTS, FOR_EVER_MS, POINTS, Scene, linger, word

METHODS = "services/ledger/methods"


def move_points(scene: Scene, chance: Random) -> None:
    """A follower hears of it, and hangs up."""
    giver, taker = chance.sample(ACCOUNTS, 2)
    move = {"id": word(chance), "from": giver, "to": taker, "amount": chance.randrange(1, 100)}
    with scene.member.stream("GET", "services/ledger/events?topic=moved") as reply:
        scene.member.ask("POST", f"{METHODS}/transfer", move)
        assert any(event.get("data") == move for event in events(reply))
    balances = scene.member.ask("POST", f"{METHODS}/audit", {"accounts": ACCOUNTS})["result"]
    expect(sum(balances.values()), len(ACCOUNTS) * POINTS)


def drop_method(scene: Scene, chance: Random) -> None:
    with scene.member.begin("POST", f"{METHODS}/hold", {"account": "0", "millis": FOR_EVER_MS}):
        linger(chance)
