"""What a service reads in one go, and what is kept of its failures."""

from typing import Any

import pytest

import attempts as to
from client import Client, Reply, assert_refused, ok
from host_process import eventually
from stated import Stated

WORDS = Stated("a search | first 32")
RESULTS = Stated("a series | 100,000 points")
IN_AN_HOUR = Stated("a series | 1,000,000 points")
BLOB = Stated("a blob | reads of 1 MiB")
LETTERS = Stated("dead letters | Pages of 100")
ERROR = Stated("dead letters | 1 KiB")


def append(client: Client, moments: range) -> None:
    for start in range(0, len(moments), 20_000):
        points = [[at, 1] for at in moments[start : start + 20_000]]
        ok(to.write(client, {"append": ["readings", "k", points]}))


def series(client: Client, below: int, **more: int) -> Reply:
    span = {"name": "readings", "key": "k", "from": 0, "below": below}
    return to.method(client, "ledger", "series", **span, **more)


def test_only_the_first_words_of_a_search_count(client: Client) -> None:
    def hits(before: int) -> int:
        text = " ".join([*to.names(before), "needle"])
        return len(ok(to.method(client, "ledger", "search", text=text))["result"])

    ok(to.write(client, {"put": ["a", {"text": "needle"}]}))
    assert (hits(WORDS.number - 1), hits(WORDS.number)) == (1, 0)


def test_a_read_gives_so_many_points_or_windows(client: Client) -> None:
    most = RESULTS.number
    append(client, range(most + 1))
    assert len(ok(series(client, most + 1))["result"]) == most
    assert len(ok(series(client, most, width=1))["result"]) == most
    assert_refused(series(client, most + 1, width=1), 400, RESULTS.spelling)


@pytest.mark.heavy
def test_a_read_takes_so_many_points_of_an_hour(client: Client) -> None:
    most = IN_AN_HOUR.number
    append(client, range(most + 1))
    ok(series(client, most, width=most))
    assert_refused(series(client, most + 1, width=most), 400, IN_AN_HOUR.spelling)


def test_one_read_gives_only_so_much_of_a_blob(client: Client) -> None:
    ok(to.write(client, {"keep": ["a", "x" * (BLOB.number + 1)]}))
    assert_refused(to.write(client, {"read_once": "a"}), 422, f"read {BLOB.number} bytes")


def test_dead_letters_come_in_pages_with_their_errors_cut(client: Client) -> None:
    def first_page() -> Any:
        page = to.dead_letters(client)
        return page["next"] and page

    data = {"fails_with": "x" * (ERROR.number + 1)}
    ok(to.write(client, *({"set_timer": [it, 0, data]} for it in to.names(LETTERS.number + 1))))
    page = eventually(first_page)
    assert len(page["letters"]) == LETTERS.number
    assert page["letters"][0]["error"] == "x" * ERROR.number + "…"
    assert len(to.dead_letters(client, f"after={page['next']}")["letters"]) == 1
