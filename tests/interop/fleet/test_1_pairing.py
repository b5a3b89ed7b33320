"""docs/devices.md. The fixture `fleet` has done the joining."""

import pytest
from device import Device
from fleet_host import CommandFailed, Host
from replies import Refused


async def test_all_are_online_with_their_owners(host: Host, fleet: list[Device]) -> None:
    rows = await host.table("device list")
    assert rows.keys() == {device.name for device in fleet}
    assert all(row.startswith("online") for row in rows.values())
    listed = (await host.json("device list"))["devices"]
    assert {it["id"]: it["owner"] for it in listed} == {it.id: it.owner for it in fleet}


async def test_a_person_sees_only_their_own(host: Host, fleet: list[Device]) -> None:
    for person in host.tokens:
        rows = await host.table("device list", person)
        assert rows.keys() == {device.name for device in fleet if device.owner == person}


async def test_a_stranger_gets_in_by_none_of_the_ways(host: Host, fleet: list[Device]) -> None:
    stranger = Device(host.workspace, len(fleet))
    with pytest.raises(Refused, match="unauthorized"):
        await stranger.connect()
    with pytest.raises(Refused, match=r"unauthorized: .*token"):
        await stranger.connect(registration="made-up")
    with pytest.raises(CommandFailed, match="code"):
        await host.tenon("device pair WDJB-MJHT")
