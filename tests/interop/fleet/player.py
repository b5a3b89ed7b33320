"""A device that plays, keeps its own books, and holds each status against them."""

from collections import Counter
from datetime import date
from itertools import count
from typing import Any

import pytest
from clock import Clock
from device import Device
from pet import Pet, moods_for

STARTING_POINTS = 100
PRICES = {"adopt": 50, "feed": 5, "bathe": 3, "play": 0, "heal": 20}
GAMES = {"memory": 10, "quiz": 20}
LEVELS = [50, 150, 400, 1000, 2500]
# These three are not the defaults, and go into the config.
DAILY_CAP = 50
SPECIES = {"cat": 70, "dog": 25, "dragon": 5}
BADGES = {
    "first-pet": ("pets", 1),
    "carer": ("cares", 20),
    "winner": ("wins", 10),
    "veteran": ("level", 4),
}
# A need is shown as a whole number, and falls a little while a call is under way.
ROUNDING = 1.2


class Player:
    def __init__(self, device: Device, clock: Clock) -> None:
        self.device, self.clock = device, clock
        self.requests = (f"request-{number}" for number in count())
        self.amounts = [STARTING_POINTS]
        self.experience = 0
        self.counts: Counter[str] = Counter()
        self.earned: Counter[date] = Counter()
        self.best: dict[str, int] = {}

    @property
    def level(self) -> int:
        return 1 + sum(self.experience >= threshold for threshold in LEVELS)

    @property
    def badges(self) -> set[str]:
        counts = self.counts + Counter(level=self.level)
        return {badge for badge, (counted, least) in BADGES.items() if counts[counted] >= least}

    @property
    def left_today(self) -> int:
        return DAILY_CAP - self.earned[self.clock.now().date()]

    async def act(self, method: str, amount: int, /, **arguments: Any) -> Any:
        """The points have to change by that amount."""
        request = next(self.requests)
        status = await self.device.call(f"gameplay.{method}", request=request, **arguments)
        assert status["amount"] == amount
        self.amounts.append(amount)
        return status

    def check(self, status: Any) -> Any:
        """Gives the pet as it is shown."""
        assert status["points"] == sum(self.amounts)
        assert (status["experience"], status["level"]) == (self.experience, self.level)
        assert status["left_today"] == self.left_today
        assert status["badges"].keys() == self.badges
        self.pet.live_until(self.clock.now())
        [shown] = status["pets"]
        needs = {need: shown[need] for need in self.pet.needs}
        assert needs == pytest.approx(self.pet.needs, abs=ROUNDING)
        assert shown["mood"] in moods_for(needs)
        return shown

    async def look(self) -> Any:
        return self.check(await self.device.call("gameplay.status"))

    async def adopt(self) -> Any:
        status = await self.act("adopt", -PRICES["adopt"], name="Rex")
        self.pet = Pet(self.clock.now())
        self.counts["pets"] += 1
        return self.check(status)

    async def care(self, action: str) -> Any:
        status = await self.act("care", -PRICES[action], action=action)
        self.pet.live_until(self.clock.now())
        given, gained = self.pet.receive(action), status["experience"] - self.experience
        assert (given - ROUNDING) // 10 <= gained <= (given + ROUNDING) // 10
        self.experience += gained
        self.counts["cares"] += 1
        return self.check(status)

    async def play(self, game: str, won: bool, score: int = 0) -> int:
        """Gives the points that it has brought."""
        prize = min(GAMES[game], self.left_today) if won else 0
        status = await self.act("finish_game", prize, game=game, won=won, score=score)
        self.earned[self.clock.now().date()] += prize
        self.experience += prize
        self.counts["wins"] += won
        self.best[game] = max(score, self.best.get(game, 0))
        self.check(status)
        return prize

    async def ledger(self) -> list[Any]:
        entries, after = [], None
        while True:
            page = await self.device.call("gameplay.ledger", after=after)
            entries += page["items"]
            if not (after := page.get("next")):
                return sorted(entries, key=lambda entry: entry["number"])
