from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("collector", "host_process", "hosts")

from outside import Server, answer, serving  # noqa: E402


@pytest.fixture(scope="session")
def outside() -> Iterator[Server]:
    with serving(answer) as server:
        yield server


@pytest.fixture(scope="session")
def compiled(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The hosts' cache. It is shared, so that only the first compiles the built-in plugins."""
    return tmp_path_factory.mktemp("compiled")
