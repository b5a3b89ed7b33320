from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack

import pytest
from isolation import leave_the_network

import upstream
from host import Host
from world import World

STATUSES = pytest.StashKey[dict[str, Counter[int]]]()


def pytest_configure(config: pytest.Config) -> None:
    leave_the_network()
    statuses: dict[str, Counter[int]] = defaultdict(Counter)
    config.stash[STATUSES] = statuses


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    statuses = terminalreporter.config.stash[STATUSES]
    total = sum(statuses.values(), Counter[int]())
    succeeded = sum(any(200 <= it < 300 for it in seen) for seen in statuses.values())
    upgraded = sum(101 in seen for seen in statuses.values())
    terminalreporter.write_line(
        f"{len(statuses)} operations tried: {succeeded} gave a 2xx, and {upgraded} a 101\n"
        f"{total.total()} requests, by status: {dict(sorted(total.items()))}"
    )


@pytest.fixture(scope="session")
def statuses(pytestconfig: pytest.Config) -> dict[str, Counter[int]]:
    """By the operation's id."""
    return pytestconfig.stash[STATUSES]


@pytest.fixture(scope="session")
def world(tmp_path_factory: pytest.TempPathFactory) -> Iterator[World]:
    with (
        upstream.serving() as mock,
        Host(tmp_path_factory.mktemp("host"), mock).started() as host,
        ExitStack() as connections,
    ):
        yield World(host, mock, connections)
