import os
from collections.abc import AsyncIterator

import pytest

pytest.register_assert_rewrite(
    "connection", "device", "firmware", "library", "player", "sensor", "swapping"
)

import joining  # noqa: E402
from device import Device  # noqa: E402
from fleet_host import Host  # noqa: E402
from waiting import each  # noqa: E402

SIZE = int(os.environ.get("TENON_FLEET_SIZE", "200"))
# The story has a part for so many.
SMALLEST = 24


def pytest_configure() -> None:
    if SIZE < SMALLEST:
        raise pytest.UsageError(f"TENON_FLEET_SIZE is {SIZE}, and has to be {SMALLEST} or more")


@pytest.fixture(scope="session")
async def host(tmp_path_factory: pytest.TempPathFactory) -> AsyncIterator[Host]:
    async with Host(tmp_path_factory.mktemp("host")).running() as host:
        for person in ("ada", "ben", "cleo"):
            await host.add_member(person)
        yield host


@pytest.fixture(scope="session")
async def fleet(host: Host) -> AsyncIterator[list[Device]]:
    devices = [Device(host.workspace, number) for number in range(SIZE)]
    await joining.by_code(host, devices[: SIZE // 10])
    await joining.by_token(host, devices[SIZE // 10 : SIZE // 2])
    await joining.by_import(host, devices[SIZE // 2 :])
    yield devices
    await each(devices, lambda device: device.connection.drop())
