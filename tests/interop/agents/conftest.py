from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("host", "host_process")

from handler import listening  # noqa: E402
from host import Host  # noqa: E402
from world import World  # noqa: E402


@pytest.fixture(scope="session")
def world() -> Iterator[World]:
    world = World()
    with listening(world.handler()) as world.address:
        yield world


@pytest.fixture(scope="session")
def compiled(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Shared, so that only the first host compiles the built-in plugins."""
    return tmp_path_factory.mktemp("compiled")


@pytest.fixture(scope="session")
def host(tmp_path_factory: pytest.TempPathFactory, compiled: Path, world: World) -> Iterator[Host]:
    """It has the model `scripted`, and the tools `ledger_add` and `ledger_put`."""
    with Host.running(tmp_path_factory.mktemp("host"), compiled) as host:
        host.add_model("scripted", f"http://{world.address}", "--retries", "0")
        grant = ["--config", f"spec=http://{world.address}/spec", "--allow-host", world.address]
        host.tenon("enable", "openapi", "--as", "ledger", *grant)
        yield host
