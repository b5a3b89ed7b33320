"""docs/ota.md: 1.1.0 goes out in stages, and 1.2.0 halts and is rolled back."""

import json
import os
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Any

import pytest
from chance import is_likely
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from device import Device
from firmware import Firmware, Untrusted, image_text, rollback_text
from fleet_host import CommandFailed, Host
from replies import Refused
from swapping import swap_under_load
from waiting import each

DEVELOP, BETA, STABLE = slice(2), slice(2, 6), slice(6, None)
# The bad build starts on the first, and fails on the second.
LUCKY, UNLUCKY = slice(10), slice(10, 13)


def image(version: str) -> bytes:
    return Random(version).randbytes(40_000)


async def publish(host: Host, version: str, flags: str = "") -> None:
    file = host.write(f"lamp-{version}.bin", image(version))
    await host.tenon(f"ota publish lamp {version} {file} {flags}")


async def release(host: Host, version: str) -> Any:
    [found] = [it for it in await host.json("ota list") if it["version"] == version]
    return found


async def offered(lamps: list[Firmware]) -> set[Firmware]:
    offers = await each(lamps, Firmware.check)
    return {lamp for lamp, offer in zip(lamps, offers, strict=True) if offer}


@pytest.fixture(scope="module")
async def lamps(host: Host, fleet: list[Device]) -> list[Firmware]:
    key = await host.tenon("ota new-key")
    await host.enable("ota", keys=key)
    await publish(host, "1.0.0", "--channel stable --percent 100")
    maker = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
    return [Firmware(host, device, maker, "1.0.0") for device in fleet]


def test_the_devices_check_the_texts_of_the_vectors() -> None:
    vector = json.loads(Path(os.environ["DOCS"], "peer-vectors.json").read_text())["firmware"]
    version, size = vector["version"], len(vector["image"])
    assert image_text(version, size, vector["sha256"]).decode() == vector["text"]
    assert rollback_text(vector["rollback_from"], version).decode() == vector["rollback_text"]


async def test_a_release_passes_through_develop_and_beta(host: Host, lamps: list[Firmware]) -> None:
    for channel, members in ("develop", DEVELOP), ("beta", BETA):
        for lamp in lamps[members]:
            await host.tenon(f"ota assign {lamp.device.name} {channel}")
    await publish(host, "1.1.0", "--notes 'Dims better'")
    assert await offered(lamps) == set(lamps[DEVELOP])
    assert (await lamps[0].check())["notes"] == "Dims better"
    await each(lamps[DEVELOP], Firmware.update)

    await host.tenon("ota rollout lamp 1.1.0 --channel beta --percent 100")
    assert await offered(lamps) == set(lamps[BETA])
    await each(lamps[BETA], Firmware.update)


async def test_stable_gets_it_in_stages(host: Host, lamps: list[Firmware]) -> None:
    stable = lamps[STABLE]

    async def stage(percent: int) -> set[Firmware]:
        await host.tenon(f"ota rollout lamp 1.1.0 --channel stable --percent {percent}")
        return await offered(stable)

    tenth, half = await stage(10), await stage(50)
    assert set() < tenth < half
    assert is_likely(len(tenth), len(stable), 0.1)
    assert is_likely(len(half), len(stable), 0.5)

    for percent, expected in (10, tenth), (50, half - tenth), (100, set(stable) - half):
        assert await stage(percent) == expected
        await each(expected, Firmware.update)
    assert await offered(lamps) == set()
    done = await release(host, "1.1.0")
    assert (done["installed"], done["failed"], done["running"]) == (len(lamps), 0, len(lamps))


async def test_the_host_refuses_what_the_maker_has_not_signed(
    host: Host, lamps: list[Firmware]
) -> None:
    await host.tenon("ota new-key stranger.key")
    with pytest.raises(CommandFailed, match="signature"):
        await publish(host, "1.1.1", "--key stranger.key")

    seed = bytes.fromhex((host.folder / "firmware.key").read_text())
    other = image("other")
    text = image_text("1.1.1", len(other), sha256(other).hexdigest())
    signature = Ed25519PrivateKey.from_private_bytes(seed).sign(text).hex()
    with pytest.raises(CommandFailed, match=r"SHA-256|hash"):
        await publish(host, "1.1.1", f"--signature {signature}")

    with pytest.raises(CommandFailed, match=r"1\.1\.0"):
        await host.tenon(f"ota publish lamp 1.1.0 {host.write('other.bin', other)}")
    with pytest.raises(CommandFailed, match="signature"):
        await host.tenon("ota rollback lamp 1.1.0 --to 1.0.0 --key stranger.key")
    assert {it["version"] for it in await host.json("ota list")} == {"1.0.0", "1.1.0"}
    assert await offered(lamps[LUCKY]) == set()


async def test_a_device_can_tell_an_offer_that_was_tampered_with(lamps: list[Firmware]) -> None:
    lamp = lamps[-1]
    behind, ahead = (Firmware(lamp.host, lamp.device, lamp.maker, it) for it in ("1.0.0", "2.0.0"))
    offer = await behind.check()
    behind.verify(offer, image("1.1.0"))
    with pytest.raises(Untrusted, match="wrong signature"):
        behind.verify(offer | {"version": "1.9.0"}, image("1.1.0"))
    with pytest.raises(Untrusted, match="wrong hash"):
        behind.verify(offer, image("1.0.0"))
    with pytest.raises(Untrusted, match="nobody ordered"):
        ahead.verify(offer, image("1.1.0"))
    assert await ahead.check() is None
    assert await lamp.check() is None


async def test_a_swap_breaks_no_download(host: Host, lamps: list[Firmware]) -> None:
    await publish(host, "1.2.0", "--channel stable --percent 100")
    offer = await lamps[0].check()
    held = await lamps[0].device.connection.request(f"GET services/ota/http/{offer['path']}")

    async def fetch(lamp: Firmware, _: int) -> None:
        assert await lamp.download(await lamp.check()) == image("1.2.0")

    await swap_under_load(host, "ota", lamps[1:5], fetch)
    assert await held.read() == image("1.2.0")


async def test_a_bad_build_halts_at_its_third_failure(host: Host, lamps: list[Firmware]) -> None:
    late = lamps[-1]
    offer = await late.check()
    begun = await late.fetch_as_peer(offer, 0, lose=True)
    await each(lamps[LUCKY], Firmware.update)

    first, second, third = lamps[UNLUCKY]
    await each([first, second], lambda lamp: lamp.update(error="no boot"))
    await first.device.call("ota.report", version="1.2.0", installed=False, error="said twice")
    assert await offered(lamps[UNLUCKY]) == {third}
    await third.update(error="no boot")

    [event] = await host.events("ota", "rollout.halted", 1)
    assert event["data"] == {"model": "lamp", "version": "1.2.0", "installed": 10, "failed": 3}
    assert "halted" in await host.tenon("ota list")
    assert (await host.tenon("ota devices")).count("no boot") == 2
    assert await offered(lamps) == set()
    for fetch in late.fetch_as_peer, late.fetch_by_http:
        for start in 0, len(begun):
            with pytest.raises(Refused, match=r"conflict: .*1\.2\.0 has (halted|stopped)"):
                await fetch(offer, start)


async def test_a_signed_rollback_brings_its_devices_back(host: Host, lamps: list[Firmware]) -> None:
    await host.tenon("ota rollback lamp 1.2.0 --to 1.1.0")
    assert await offered(lamps) == set(lamps[LUCKY])
    await each(lamps[LUCKY], Firmware.update)
    assert await offered(lamps[LUCKY]) == set()
    assert {lamp.version for lamp in lamps} == {"1.1.0"}
    assert (await release(host, "1.1.0"))["running"] == len(lamps)
    with pytest.raises(CommandFailed, match="rolled back"):
        await host.tenon("ota resume lamp 1.2.0")
    assert (await host.table("ota devices")).keys() == {lamp.device.name for lamp in lamps}


async def test_a_ticket_ends_a_day_after_the_last_check(host: Host, lamps: list[Firmware]) -> None:
    lamp = Firmware(host, lamps[-1].device, lamps[-1].maker, "1.0.0")
    offer = await lamp.check()
    host.clock.advance(hours=23)
    assert await lamp.fetch_by_http(offer, 0) == image("1.1.0")
    host.clock.advance(hours=2)
    with pytest.raises(Refused, match="ticket"):
        await lamp.fetch_by_http(offer, 0)
