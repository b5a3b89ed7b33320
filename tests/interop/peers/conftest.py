import os
from collections.abc import Iterator

import pytest

# BLAS's threads spin against each other on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
pytest.register_assert_rewrite("host", "peer")

import model  # noqa: E402
import upstream  # noqa: E402
from host import Host  # noqa: E402


@pytest.fixture(scope="session")
def host(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Host]:
    """It has the agent `helper`, with a voice."""
    with upstream.serving() as url, Host(tmp_path_factory.mktemp("host")).running() as host:
        for name in "scripted", "ears", "mouth":
            host.add_model(name, url)
        voice = ["--transcriber=ears", "--speaker=mouth", "--language=en"]
        host.tenon("agent", "create", "helper", "--model=scripted", "--no-titles", *voice)
        yield host


@pytest.fixture(scope="session")
def real_models() -> None:
    if os.environ.get("TENON_SKIP_REAL_MODEL") == "1":
        pytest.skip("needs Whisper and Piper, and TENON_SKIP_REAL_MODEL is 1")
    model.whisper()
    model.piper()
