import os
import resource
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("capped", "client", "crowd", "hosts")

from clock import Clock  # noqa: E402

from capped import CAP, capped  # noqa: E402
from client import Client, ok  # noqa: E402
from model import Model  # noqa: E402
from upstream import Silent, Upstream, running  # noqa: E402


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("heavy") and os.environ.get("LIMITS_ALL") != "1":
        pytest.skip("too heavy for a dev build: set LIMITS_ALL=1")


@pytest.fixture(scope="module")
def clock() -> Clock | None:
    """The real one, unless a file has its own."""
    return None


@pytest.fixture(scope="module")
def admin(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory, clock: Clock | None
) -> Iterator[Client]:
    """Each file has a host of its own, which is started with that file's `FLAGS` and `CAP`."""
    flags, cap = getattr(request.module, "FLAGS", []), getattr(request.module, "CAP", CAP)
    with capped(tmp_path_factory.mktemp("host"), *flags, cap=cap, clock=clock) as admin:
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
    with running(Upstream()) as server:
        yield server


@pytest.fixture
def model() -> Iterator[Model]:
    with running(Model()) as server:
        yield server


@pytest.fixture
def silent(held: ExitStack) -> Iterator[Silent]:
    with running(Silent(held)) as server:
        yield server


@pytest.fixture
def held() -> Iterator[ExitStack]:
    """Of the connections that a test keeps open."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:
        yield stack
