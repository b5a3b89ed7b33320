"""The rows of the tables that try the limits of pages other than limits.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pytest

from client import Client, Reply, assert_refused, ok
from stated import Stated


@dataclass
class Bound:
    """`attempt` works with the number that is quoted, and is refused with one more."""

    quote: str
    attempt: Callable[[Client, int], Reply]
    status: int = 400
    saying: str = ""
    is_heavy: bool = False

    def __post_init__(self) -> None:
        self.stated = Stated(self.quote)

    def check(self, client: Client) -> None:
        ok(self.attempt(client, self.stated.number))
        self.check_refusal(self.attempt(client, self.stated.number + 1))

    def check_refusal(self, reply: Reply) -> None:
        assert_refused(reply, self.status, self.saying or self.stated.spelling)


class Nearly(Bound):
    """The limit also counts a little that `attempt` does not, so a hundredth less has to work."""

    def check(self, client: Client) -> None:
        ok(self.attempt(client, self.stated.number * 99 // 100))
        self.check_refusal(self.attempt(client, self.stated.number + 1))


class Tally(Bound):
    """`attempt` adds one thing, and is told how many that makes."""

    def check(self, client: Client) -> None:
        for count in range(1, self.stated.number):
            ok(self.attempt(client, count))
        super().check(client)


class Ceiling(Bound):
    """Only the refusal is tried, since to work through so much takes long."""

    def check(self, client: Client) -> None:
        self.check_refusal(self.attempt(client, self.stated.number + 1))


def cases(bounds: Sequence[Bound]) -> list[Any]:
    return [
        pytest.param(it, id=it.quote, marks=[pytest.mark.heavy] if it.is_heavy else [])
        for it in bounds
    ]
