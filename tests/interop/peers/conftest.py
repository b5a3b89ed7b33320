import os
from collections.abc import Iterator
from typing import Any

import pytest

# BLAS's threads spin against each other on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
pytest.register_assert_rewrite("errands", "host", "on_webrtc", "peer", "turns")

import on_webrtc  # noqa: E402
import on_websocket  # noqa: E402

import model  # noqa: E402
import upstream  # noqa: E402
from host import Dial, Host  # noqa: E402
from turns import REAL, SCRIPTED, Speech  # noqa: E402


@pytest.fixture(scope="session")
def host(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Host]:
    with Host(tmp_path_factory.mktemp("host")).running() as host:
        yield host


@pytest.fixture(params=["websocket", "webrtc"])
def dial(request: pytest.FixtureRequest) -> Dial[Any]:
    return on_webrtc.dial if request.param == "webrtc" else on_websocket.dial


@pytest.fixture(scope="session")
def real_models() -> Iterator[str]:
    """Their base URL."""
    if os.environ.get("TENON_SKIP_REAL_MODEL") == "1":
        pytest.skip("needs real models of speech, and TENON_SKIP_REAL_MODEL is 1")
    model.whisper()
    model.piper(model.LJSPEECH)
    with upstream.serving(upstream.Real) as url:
        yield url


@pytest.fixture(params=["scripted", "real"])
def speech(request: pytest.FixtureRequest, host: Host) -> Speech:
    if request.param == "scripted":
        return SCRIPTED
    host.add_agent(REAL.agent, request.getfixturevalue("real_models"))
    return REAL
