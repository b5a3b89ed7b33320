from pathlib import Path

import pytest

pytest.register_assert_rewrite("hosts")


@pytest.fixture(scope="session")
def compiled(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The hosts' cache. It is shared, so that only the first compiles the built-in plugins."""
    return tmp_path_factory.mktemp("compiled")
