"""docs/telemetry.md."""

import json
from itertools import groupby
from typing import Any

import pytest
from clock import milliseconds
from device import Device
from fleet_host import CommandFailed, Host
from replies import Refused
from sensor import DAY, HOUR, MINUTE, Sensor
from swapping import swap_under_load
from waiting import each, eventually

METRICS = "battery.percent", "battery.charging", "network.kind", "custom.lux"


@pytest.fixture(scope="module")
async def sensors(host: Host, fleet: list[Device]) -> list[Sensor]:
    await host.enable("telemetry", retention="7d")
    return [Sensor(device, host.clock) for device in fleet]


async def check_latest(sensor: Sensor) -> None:
    metrics = (await sensor.device.call("telemetry.latest"))["metrics"]
    assert metrics.keys() == set(METRICS)
    for metric, latest in metrics.items():
        at, value = sensor.expected(metric)[-1]
        assert (milliseconds(latest["at"]) // 1000, latest["value"]) == (at // 1000, value)


async def test_each_reading_that_arrived_is_kept_once_at_its_moment(sensors: list[Sensor]) -> None:
    async def compare(sensor: Sensor) -> None:
        for metric in "battery.charging", "custom.lux":
            assert await sensor.stored(metric) == sensor.expected(metric)

    await each(sensors, Sensor.report_badly)
    await each(sensors, compare)


async def test_the_latest_is_the_newest_and_not_the_last_to_come(sensors: list[Sensor]) -> None:
    await each(sensors, check_latest)


async def test_windows_sum_their_readings_up(host: Host, sensors: list[Sensor]) -> None:
    def summary(at: int, values: list[float]) -> Any:
        count, total = len(values), sum(values)
        extremes = {"min": min(values), "max": max(values), "last": values[-1]}
        return {"at": at, "count": count, "sum": total, "mean": total / count} | extremes

    start = host.clock.now().strftime("%Y-%m-%dT%H:00:00Z")
    for sensor in sensors[:5]:
        query = f"telemetry query {sensor.device.name} custom.lux --step 1h"
        windows = (await host.json(query))["windows"]
        hours = groupby(sensor.expected("custom.lux"), lambda point: point[0] // HOUR * HOUR)
        assert [it | {"at": milliseconds(it["at"])} for it in windows] == [
            summary(at, [value for _, value in points]) for at, points in hours
        ]
    assert len(await host.table(query)) == len(windows)
    assert await host.tenon(f"{query} --to {start} --chart")


async def test_readings_are_for_the_device_its_owner_and_admins(
    host: Host, sensors: list[Sensor]
) -> None:
    devices = [sensor.device for sensor in sensors]
    assert (await host.table("telemetry list")).keys() == {it.name for it in devices}
    bens = {it.name for it in devices if it.owner == "ben"}
    assert (await host.table("telemetry list", "ben")).keys() == bens
    assert "custom.lux" in await host.tenon(f"telemetry show {devices[0].name}", "ada")
    with pytest.raises(CommandFailed, match=devices[0].name):
        await host.tenon(f"telemetry show {devices[0].name}", "ben")
    with pytest.raises(Refused, match=r"not_found|forbidden"):
        await devices[1].call("telemetry.latest", device=devices[0].id)


async def test_a_bad_value_does_not_cost_the_rest(sensors: list[Sensor]) -> None:
    sensor = sensors[2]
    now = sensor.now()
    result = await sensor.report(
        {"at": now - MINUTE, "battery": {"percent": 101}, "custom": {"odd": 1}},
        {"at": now + DAY, "custom": {"odd": 2}},
        {"at": now - 8 * DAY, "custom": {"odd": 3}},
    )
    assert (result["stored"], result["dropped"]) == (1, 3)
    for cause in "battery.percent", "future", "retention":
        assert cause in str(result["causes"])
    assert [value for _, value in await sensor.stored("custom.odd")] == [1]


async def test_an_alert_fires_a_trigger_once_and_clears_by_its_margin(
    host: Host, sensors: list[Sensor]
) -> None:
    await host.enable("social")
    code = await host.tenon("social invite --name Cleo", "cleo")
    await host.tenon(f"social accept {code} --name Operator")
    await host.tenon("telemetry alert set low-battery battery.percent --below 15 --margin 5")
    message = json.dumps({"to": "Cleo", "text": "${payload}"})
    await host.tenon(
        f"trigger add battery --event telemetry:alert.raised --tool social_send"
        f" --arguments '{message}'"
    )

    sensor = sensors[3]
    start = sensor.now() - 5 * MINUTE

    async def alerts_after(second: int, percent: int) -> list[str]:
        await sensor.report({"at": start + second * 1000, "battery": {"percent": percent}})
        return list((await sensor.device.call("telemetry.latest"))["alerts"])

    assert await alerts_after(1, 16) == []
    assert await alerts_after(0, 3) == [], "it is older than the latest"
    assert await alerts_after(2, 14) == ["low-battery"]
    assert await alerts_after(3, 9) == ["low-battery"]
    assert "low-battery" in (await host.table("telemetry list"))[sensor.device.name]
    assert await alerts_after(4, 19) == ["low-battery"]
    assert await alerts_after(5, 21) == []

    events = await host.events("telemetry", "alert.*", 2)
    told = [(it["topic"], it["data"]["name"], it["data"]["value"]) for it in events]
    name = sensor.device.name
    assert told == [("alert.raised", name, 14), ("alert.cleared", name, 21)]
    assert events[0]["data"]["owner"] == sensor.device.owner
    [sent] = await eventually(lambda: host.json("social inbox", "cleo"))
    assert json.loads(sent["text"])["data"] == events[0]["data"]
    assert len(await host.table("trigger history battery")) == 1


async def test_a_swap_loses_no_reading(host: Host, sensors: list[Sensor]) -> None:
    reporters = sensors[5:9]
    starts = {sensor: sensor.now() - HOUR for sensor in reporters}

    async def count(sensor: Sensor, number: int) -> None:
        await sensor.report({"at": starts[sensor] + number, "custom": {"count": number}})

    counts = await swap_under_load(host, "telemetry", reporters, count)
    for sensor, made in zip(reporters, counts, strict=True):
        assert [value for _, value in await sensor.stored("custom.count")] == list(range(made))


async def test_readings_end_with_the_retention_and_the_latest_stay(
    host: Host, sensors: list[Sensor]
) -> None:
    some = sensors[10:15]
    host.clock.advance(days=6, hours=20)
    for sensor in some:
        assert await sensor.stored("custom.lux", "30d") == sensor.expected("custom.lux")
        await check_latest(sensor)
    fresh = sensors[0].measure(sensors[0].now() - MINUTE)
    await sensors[0].report(fresh)

    host.clock.advance(hours=6)
    for sensor in some:
        assert await sensor.stored("custom.lux", "30d") == []
        await check_latest(sensor)
    assert await sensors[0].stored("custom.lux", "30d") == [(fresh["at"], fresh["custom"]["lux"])]
