"""What the service `memory` reads of a finished run, and what it keeps."""

import json
from typing import Any

import pytest
from clock import Clock

import attempts as to
from client import Client, fresh, ok
from host_process import eventually
from model import Model
from stated import Stated

FACTS = Stated("memory.md | facts | 10 drawn")
DRAWN = Stated("memory.md | lessons | 2 drawn")
TOLD = Stated("memory.md | lessons | 12")
KEPT = Stated("memory.md | lessons | 100")
READ = Stated("memory.md | a finished run | 8,000")
ATTEMPTS = Stated("memory.md | a finished run | 6 attempts")


@pytest.fixture(scope="module")
def clock(tmp_path_factory: pytest.TempPathFactory) -> Clock:
    return Clock(tmp_path_factory.mktemp("clock") / "offset")


@pytest.fixture(autouse=True)
def agent(client: Client, model: Model) -> None:
    ok(client.post("plugins/memory", grant_requests=True))
    to.thread(client, model.url, tools=["memory_*"])


def listed(client: Client, method: str) -> list[str]:
    found = ok(client.post(f"services/memory/methods/{method}"))["result"]
    return [it["text"] for it in found]


def run(client: Client, text: str = "hello") -> None:
    ok(client.post(f"threads/{ok(client.post('threads', agent='a'))['id']}/messages", text=text))


def teach(client: Client, model: Model, count: int, **findings: Any) -> list[str]:
    """One run, in which the model finds so many new lessons."""
    lessons = [f"Mind <{fresh()}>" for _ in range(count)]
    model.replies += [
        {"content": "done"},
        {"content": json.dumps({"lessons": lessons, **findings})},
    ]
    run(client)
    eventually(lambda: lessons[0] in listed(client, "lessons"))
    return lessons


def test_only_so_much_is_drawn_from_one_run(client: Client, model: Model) -> None:
    facts = [{"text": f"Likes {name}"} for name in to.names(FACTS.number + 1)]
    teach(client, model, DRAWN.number + 1, facts=facts)
    assert len(listed(client, "list")) == FACTS.number
    assert len(listed(client, "lessons")) == DRAWN.number


def test_so_many_lessons_are_told(client: Client, model: Model) -> None:
    for _ in range(TOLD.number // DRAWN.number + 1):
        teach(client, model, DRAWN.number)
    teach(client, model, 1)
    assert json.dumps(model.asked[-2]).count("Mind <") == TOLD.number


@pytest.mark.heavy
def test_the_least_helpful_lesson_gives_way(client: Client, model: Model) -> None:
    taught: list[str] = []
    while len(taught) < KEPT.number:
        taught += teach(client, model, DRAWN.number)
    # The newest is told first.
    surplus = teach(client, model, 1, harmful=[1])
    assert set(listed(client, "lessons")) == {*taught[:-1], *surplus}


def test_the_middle_of_a_long_run_is_left_out(client: Client, model: Model) -> None:
    model.replies += [{"content": "y" * READ.number}, {"content": "{}"}]
    run(client, "x" * READ.number)
    eventually(lambda: len(model.asked) == 2)
    transcript = model.asked[1]["messages"][-1]["content"].partition("(completed):\n")[2]
    assert [len(it) for it in transcript.split("\n[…]\n")] == [READ.number] * 2


def test_a_run_that_cannot_be_read_becomes_a_dead_letter(
    client: Client, model: Model, clock: Clock
) -> None:
    def letters() -> Any:
        # Less than a call's time, so that no attempt is cut short.
        clock.advance(client.host, 2)
        return ok(client.get("services/memory/dead-letters"))["letters"]

    run(client)
    eventually(lambda: len(model.asked) > 1)
    [letter] = eventually(letters)
    assert letter["attempts"] == ATTEMPTS.number
