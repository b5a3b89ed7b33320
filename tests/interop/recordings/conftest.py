"""Puts each recording behind a model of the host, once whole and once a byte at a time."""

from collections.abc import Iterator
from threading import Thread

import pytest

pytest.register_assert_rewrite("host", "readings", "turns", "vendor")

from host import add_model, tenon  # noqa: E402
from recordings import Recording  # noqa: E402
from replay import Replay  # noqa: E402
from vendor import KEY, Vendor  # noqa: E402


@pytest.fixture(scope="session")
def replay() -> Iterator[Replay]:
    with Replay() as server:
        tenon("secret", "set", "REPLAY_KEY", "--host", server.address, stdin=KEY)
        Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["whole", "bytewise"])
def vendor(
    request: pytest.FixtureRequest, replay: Replay, recording: Recording
) -> Iterator[Vendor]:
    bytewise = request.param == "bytewise"
    # To keep a key out of a reply, the host gathers whole lines. With no key it has no cause to.
    secret = None if bytewise else "REPLAY_KEY"
    model = add_model(recording.provider, recording.model, replay.address, secret)
    yield Vendor(replay, model, bytewise)
    # There are more tests than a workspace may have models.
    tenon("model", "remove", model)
