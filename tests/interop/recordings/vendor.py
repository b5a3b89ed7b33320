"""One model of the host, together with the replay server that stands behind it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from recordings import Exchange
from replay import Replay, Request

KEY = "key-of-the-replay-server"


@dataclass(frozen=True)
class Vendor:
    replay: Replay
    model: str
    bytewise: bool

    @contextmanager
    def answering(self, exchange: Exchange) -> Iterator[None]:
        """The block has to cause exactly one request, which carries the key if there is one."""
        self.replay.play(exchange, bytewise=self.bytewise)
        yield
        assert len(self.replay.requests) == 1
        if not self.bytewise:
            assert {KEY, f"Bearer {KEY}"} & set(self.request.headers.values())

    @property
    def request(self) -> Request:
        return self.replay.requests[0]
