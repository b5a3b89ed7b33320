"""docs/gameplay.md: a week in which a few pets are looked after, and the rest neglected."""

from collections import Counter
from itertools import accumulate

import pytest
from chance import is_likely
from device import Device
from fleet_host import Host
from pet import GAINS
from player import BADGES, DAILY_CAP, SPECIES, Player
from replies import Refused, race
from swapping import swap_under_load
from waiting import each

DEVOTED, NEGLECTFUL = slice(4), slice(4, None)


@pytest.fixture(scope="module")
async def players(host: Host, fleet: list[Device]) -> list[Player]:
    await host.enable(
        "gameplay",
        daily_cap=str(DAILY_CAP),
        species=", ".join(f"{name}:{weight}" for name, weight in SPECIES.items()),
        badges=", ".join(f"{name}:{counted}:{least}" for name, (counted, least) in BADGES.items()),
    )
    assert "dragon" in await host.tenon("gameplay rules")
    host.clock.advance_to(8)
    return [Player(device, host.clock) for device in fleet]


async def grant(host: Host, player: Player, amount: int) -> None:
    await host.tenon(f"gameplay grant {amount} --device {player.device.name} --reason birthday")
    player.amounts.append(amount)


async def look_after(player: Player) -> None:
    pet = await player.look()
    for action in "feed", "bathe", "play":
        need, _ = GAINS[action]
        while pet[need] < 75:
            pet = await player.care(action)
    assert (pet["mood"], pet["health"]) == ("happy", 100)


async def play_up_to_the_cap(player: Player) -> None:
    assert [await player.play("quiz", won=True) for _ in range(4)] == [20, 20, 10, 0]


async def test_species_are_drawn_by_their_weights(players: list[Player]) -> None:
    drawn = Counter(pet["species"] for pet in await each(players, Player.adopt))
    assert drawn.keys() <= SPECIES.keys()
    for species, weight in SPECIES.items():
        assert is_likely(drawn[species], len(players), weight / sum(SPECIES.values())), drawn


async def test_care_for_a_full_need_is_refused_and_free(players: list[Player]) -> None:
    for action in "bathe", "heal":
        with pytest.raises(Refused, match="Rex"):
            await players[0].care(action)
    await players[0].look()


async def test_a_week_goes_by_the_rules(host: Host, players: list[Player]) -> None:
    devoted, neglectful = players[DEVOTED], players[NEGLECTFUL]
    moods = []
    for day in range(7):
        await each(devoted, play_up_to_the_cap)
        await each(neglectful[day::7], lambda it: it.play("quiz", won=True, score=it.device.number))
        host.clock.advance_to(20)
        await each(devoted, look_after)
        assert await devoted[0].play("memory", won=True) == 0, "it is still the same day"
        moods.append((await neglectful[0].look())["mood"])
        host.clock.advance_to(8)
        await each(devoted, look_after)
        # After two days two needs have run out, and health is on its way down.
        await each(neglectful if day == 1 else neglectful[:1], Player.look)
    assert moods[0] == "happy"
    assert moods[1] in {"hungry", "bored"}
    assert moods[2:] == ["sick"] * 5
    assert all((it.level, it.badges) == (4, set(BADGES)) for it in devoted)


async def test_only_healing_brings_a_neglected_pet_back(host: Host, players: list[Player]) -> None:
    async def nurse(player: Player) -> None:
        for action in "feed", "bathe", "play", "play":
            pet = await player.care(action)
        assert (pet["health"], pet["mood"]) == (0, "sick")
        assert (await player.care("heal"))["mood"] == "happy"

    patients = players[NEGLECTFUL][::4]
    await each(patients, nurse)
    host.clock.advance(hours=5)
    pets = await each(patients, Player.look)
    assert {(pet["health"], pet["mood"]) for pet in pets} == {(50, "hungry")}


async def test_each_level_and_badge_is_an_event(host: Host, players: list[Player]) -> None:
    levels = await host.events("gameplay", "level.reached", sum(it.level - 1 for it in players))
    reached = Counter(event["data"]["level"] for event in levels)
    assert reached == Counter(level for it in players for level in range(2, it.level + 1))
    badges = await host.events("gameplay", "badge.won", sum(len(it.badges) for it in players))
    won = Counter(event["data"]["badge"] for event in badges)
    assert won == Counter(badge for it in players for badge in it.badges)


async def test_leaderboards_rank_by_the_best_score_or_by_experience(
    host: Host, players: list[Player]
) -> None:
    last = players[-1]
    await last.play("quiz", won=False, score=1)
    by_score = {it.device.name: it.best["quiz"] for it in players}
    by_experience = {it.device.name: it.experience for it in players}
    for game, scores in ("quiz", by_score), (None, by_experience):
        board = await last.device.call("gameplay.leaderboard", game=game, limit=10)
        assert [row["score"] for row in board] == sorted(scores.values(), reverse=True)[:10]
        for row in board:
            assert row["score"] == scores[row["name"]]
            assert row["rank"] == 1 + sum(score > row["score"] for score in scores.values())
            assert row["you"] == (row["name"] == last.device.name)
    assert (await host.table("gameplay leaderboard quiz"))["1"].startswith(last.device.name)


async def test_a_request_is_paid_once_even_at_the_same_moment(players: list[Player]) -> None:
    async def buy(player: Player) -> None:
        order = {"request": "hat", "amount": 7, "reason": "a hat"}
        paid, refusals = await race(*(player.device.call("gameplay.spend", **order) for _ in "abc"))
        assert len(paid) == 1
        assert all(it.startswith("conflict") and "7" in it for it in refusals), refusals
        player.amounts.append(-7)

    await each(players[::4], buy)
    with pytest.raises(Refused, match=r"invalid_arguments: .*hat"):
        await players[0].device.call("gameplay.spend", request="hat", amount=9, reason="again")


async def test_spends_at_once_never_overdraw(host: Host, players: list[Player]) -> None:
    player = players[-2]
    await grant(host, player, 100 - sum(player.amounts))

    async def spend(request: str) -> str:
        await player.device.call("gameplay.spend", request=request, amount=30, reason="a bed")
        player.amounts.append(-30)
        return request

    requests = {f"bed-{number}" for number in range(8)}
    paid, refusals = await race(*map(spend, requests))
    assert len(paid) == 3
    assert all(it.startswith("forbidden") and "30" in it and "10" in it for it in refusals), (
        refusals
    )
    await grant(host, player, 20)
    await spend(min(requests.difference(paid)))
    assert (await player.device.call("gameplay.status"))["points"] == 0


async def test_a_swap_loses_no_spend(host: Host, players: list[Player]) -> None:
    spenders = players[:4]
    for player in spenders:
        await grant(host, player, 100_000)

    async def spend(player: Player, _: int) -> None:
        player.check(await player.act("spend", -1, amount=1, reason="a sweet"))

    await swap_under_load(host, "gameplay", spenders, spend)


async def test_every_ledger_sums_to_its_balance(players: list[Player]) -> None:
    async def audit(player: Player) -> None:
        entries = await player.ledger()
        amounts = [entry["amount"] for entry in entries]
        assert [entry["balance"] for entry in entries] == list(accumulate(amounts))
        assert [it for it in amounts if it] == [it for it in player.amounts if it]

    await each(players, audit)


async def test_every_balance_is_what_its_player_has_counted(
    host: Host, players: list[Player]
) -> None:
    await each(players, Player.look)
    assert (await host.table("gameplay players")).keys() == {it.device.name for it in players}
    assert "birthday" in await host.tenon(f"gameplay ledger --device {players[-2].device.name}")
