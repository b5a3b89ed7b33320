"""A pet by the rules of docs/gameplay.md, with their defaults."""

from datetime import datetime, timedelta

DECAY = {"food": 4, "cleanliness": 2, "fun": 3}
HEALTH_DECAY = 2
# For each action, the need and how much it gives.
GAINS = {
    "feed": ("food", 40),
    "bathe": ("cleanliness", 60),
    "play": ("fun", 30),
    "heal": ("health", 50),
}
MOODS = {"food": "hungry", "cleanliness": "dirty", "fun": "bored"}


def moods_for(needs: dict[str, int]) -> set[str]:
    """There are several where needs tie for the lowest."""
    if needs["health"] < 50:
        return {"sick"}
    lowest = min(needs[need] for need in MOODS)
    return {mood for need, mood in MOODS.items() if needs[need] == lowest < 30} or {"happy"}


class Pet:
    def __init__(self, born: datetime) -> None:
        self.time = born
        self.needs = dict.fromkeys([*DECAY, "health"], 100.0)

    def live_until(self, time: datetime) -> None:
        hours, self.time = (time - self.time) / timedelta(hours=1), time
        for need, rate in DECAY.items():
            hours_at_zero = max(0, hours - self.needs[need] / rate)
            self.needs[need] = max(0, self.needs[need] - rate * hours)
            self.needs["health"] = max(0, self.needs["health"] - HEALTH_DECAY * hours_at_zero)

    def receive(self, action: str) -> float:
        """Gives how much the care has given."""
        need, gain = GAINS[action]
        given = min(gain, 100 - self.needs[need])
        self.needs[need] += given
        return given
