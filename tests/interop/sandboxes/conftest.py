from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("host", "host_process")

from host import Host  # noqa: E402


@pytest.fixture(scope="module")
def host(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Host]:
    """As a first start leaves it. Each file has its own, and enables what it needs."""
    with Host.running(tmp_path_factory.mktemp("host")) as host:
        yield host
