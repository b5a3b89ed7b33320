"""Replacing a service while devices call it."""

import asyncio
from collections.abc import Awaitable, Callable
from hashlib import sha256
from typing import TypeVar

from fleet_host import Host
from waiting import eventually

T = TypeVar("T")


async def rebuild(host: Host, service: str) -> tuple[bytes, bytes, str]:
    """Gives the component, one whose manifest has another version, and that version."""
    services = (await host.json("service list"))["services"]
    [version] = [each["version"] for each in services if each["name"] == service]
    next_version = version[:-1] + str((int(version[-1]) + 1) % 10)
    async with host.get(f"{host.origin}/v1/plugins/{service}/component", **host.as_admin) as reply:
        old = await reply.aread()
    line, next_line = (f'version = "{each}"'.encode() for each in (version, next_version))
    assert old.count(line) == 1
    return old, old.replace(line, next_line), next_version


async def wait_until_served_by(host: Host, service: str, component: bytes) -> None:
    async def is_in_newest_record() -> bool:
        records = (await host.json(f"logs --plugin {service} --limit 1"))["entries"]
        return [each["digest"] for each in records] == [f"sha256:{sha256(component).hexdigest()}"]

    await eventually(is_in_newest_record)


async def swap_under_load(
    host: Host, service: str, callers: list[T], act: Callable[[T, int], Awaitable[object]]
) -> list[int]:
    """Each caller acts, with 0, 1, 2 and so on, from before the swap until the new build serves.

    No action may fail. Gives how many each has made, for a check that each took effect once.
    """
    old, new, version = await rebuild(host, service)
    swapped = asyncio.Event()

    async def keep_acting(caller: T) -> int:
        made = 1
        while not swapped.is_set():
            await act(caller, made)
            made += 1
        return made

    await asyncio.gather(*(act(caller, 0) for caller in callers))
    async with asyncio.TaskGroup() as group:
        loops = [group.create_task(keep_acting(caller)) for caller in callers]
        await wait_until_served_by(host, service, old)
        file = host.write(f"{service}.wasm", new)
        said = await host.tenon(f"plugin install {file} --name {service}")
        assert said.startswith(f"Replaced {service}")
        assert f"→ {version}" in said
        assert "with 0 methods" not in said
        await wait_until_served_by(host, service, new)
        swapped.set()
    counts = [loop.result() for loop in loops]
    print(f"Actions of each caller around the swap: {counts}")
    return counts
