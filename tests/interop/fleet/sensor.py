"""A device's side of docs/telemetry.md, which remembers what it has got through."""

from random import Random
from typing import Any

from clock import Clock, milliseconds
from device import Device

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR


class Sensor:
    def __init__(self, device: Device, clock: Clock) -> None:
        self.device, self.clock, self.random = device, clock, Random(device.number)
        counts_from_start = 5 * HOUR - milliseconds(clock.now())
        self.clock_error = [0, 20_000, -3 * DAY, 400 * DAY, counts_from_start][device.number % 5]
        self.offset: int | None = None
        # By their time on the device's clock.
        self.delivered: dict[int, Any] = {}

    def now(self) -> int:
        return milliseconds(self.clock.now()) + self.clock_error

    def measure(self, at: int) -> Any:
        return {
            "at": at,
            "battery": {"percent": self.random.randint(30, 100), "charging": at % 3 == 0},
            "network": {"kind": self.random.choice(["wifi", "cellular"])},
            # Quarters add up with no rounding.
            "custom": {"lux": self.random.randint(0, 4000) / 4},
        }

    async def report_badly(self) -> None:
        """Of five batches, one is lost, one comes twice, and the newest comes first."""
        now = self.now()
        readings = [self.measure(now - age * (7 * MINUTE + 1)) for age in range(20, 0, -1)]
        *batches, newest = [readings[start : start + 4] for start in range(0, 20, 4)]
        self.random.shuffle(batches)
        _lost, doubled, *others = batches
        for batch in newest, doubled, *others, doubled:
            result = await self.report(*batch)
            assert (result["stored"], result["dropped"]) == (4 * len(batch), 0)
            self.delivered |= {reading["at"]: reading for reading in batch}

    async def report(self, *readings: Any) -> Any:
        sent_at = self.now()
        result = await self.device.call("telemetry.report", sent_at=sent_at, readings=readings)
        offset, delay = result["clock_offset"], self.now() - sent_at
        if self.offset is not None:
            assert offset == self.offset
        elif abs(self.clock_error) < MINUTE:
            assert offset == 0
        else:
            assert 0 <= offset + self.clock_error <= delay
        self.offset = offset
        return result

    def expected(self, metric: str) -> list[tuple[int, Any]]:
        """Each value with its time on the host's clock, the oldest first."""
        assert self.offset is not None
        group, name = metric.split(".")
        return sorted((at + self.offset, it[group][name]) for at, it in self.delivered.items())

    async def stored(self, metric: str, since: str = "24h") -> list[tuple[int, Any]]:
        query = {"metric": metric, "from": since, "step": "1ms"}
        windows = (await self.device.call("telemetry.query", **query))["windows"]
        assert all(window["count"] == 1 for window in windows)
        return [(milliseconds(window["at"]), window["last"]) for window in windows]
