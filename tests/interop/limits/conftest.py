import os
import resource
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("capped", "client", "crowd", "hosts")

from capped import capped  # noqa: E402
from client import Client, ok  # noqa: E402
from upstream import Upstream, running  # noqa: E402


@pytest.fixture(scope="module")
def admin(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Client]:
    """Each file has a host of its own, which is started with that file's `FLAGS`."""
    with capped(tmp_path_factory.mktemp("host"), *getattr(request.module, "FLAGS", [])) as admin:
        for name in ["probe", "ledger"]:
            ok(admin.install(name, Path(os.environ[f"{name.upper()}_WASM"]).read_bytes()))
        yield admin


@pytest.fixture
def client(admin: Client) -> Iterator[Client]:
    """In a workspace of its own, with the probe. Whatever the test does, the host serves after."""
    client = admin.in_new_workspace()
    ok(client.enable("probe", files="write", tools=["probe_*"]))
    yield client
    ok(admin.call("time_now"))


@pytest.fixture(scope="session")
def upstream() -> Iterator[Upstream]:
    with running() as server:
        yield server


@pytest.fixture
def held() -> Iterator[ExitStack]:
    """Of the connections that a test keeps open."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:
        yield stack
