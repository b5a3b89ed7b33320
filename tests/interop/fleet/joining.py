"""The three ways by which devices join."""

from base64 import b64encode
from itertools import cycle

from device import Device
from fleet_host import Host
from waiting import each


async def by_code(host: Host, devices: list[Device]) -> None:
    """Ada enters every other code herself, and the administrator the rest for her."""
    for device in devices:
        await device.greet(pair=True)
        code = (await device.connection.expect("pairing"))["code"]
        if device.number % 2:
            await host.tenon(f"device pair {code}", "ada")
        else:
            await host.tenon(f"device pair {code} --owner ada")
        await device.be_welcomed()
        device.owner = "ada"


async def by_token(host: Host, devices: list[Device]) -> None:
    token = await host.tenon(f"device token create --uses {len(devices)} --owner ben")
    await each(devices, lambda device: device.connect(registration=token))
    for device in devices:
        device.owner = "ben"


async def by_import(host: Host, devices: list[Device]) -> None:
    rows = ["name,key,owner"]
    for device, owner in zip(devices, cycle(["cleo", "ada", None])):
        key = b64encode(device.public_key).decode() if owner else device.public_key.hex()
        rows.append(f"{device.name},{key},{owner or ''}")
        device.owner = owner
    file = host.write("devices.csv", "\n".join(rows).encode())
    await host.tenon(f"device import {file}")
    await each(devices, Device.connect)
