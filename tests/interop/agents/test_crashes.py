"""SIGKILL all through a run of ten steps: nine calls to the ledger, and an answer."""

import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Timer
from typing import Any

import httpx2
import pytest

from host import Host, new_name, parts
from host_process import eventually
from world import Moment, World, orders

STEPS = 10
CALLS = STEPS - 1
SEED = int(os.environ.get("CRASH_SEED", "1"))
RANDOM_ROUNDS = int(os.environ.get("CRASH_ROUNDS", "8"))


class Run:
    def __init__(self, host: Host, world: World, agent: str) -> None:
        self.host, self.world, self.agent = host, world, agent
        self.name = new_name("run")
        self.entries = [f"{self.name}-{step}" for step in range(1, STEPS)]
        self.thread = ""
        self.seen: list[Any] = []
        self.kills = 0

    def kill(self) -> None:
        self.host.kill()
        self.kills += 1

    def kill_at(self, moment: Moment, steps: int) -> None:
        """Once in each of the first `steps`."""
        pending = {(moment, step) for step in range(1, steps + 1)}

        def at(moment: Moment, step: int) -> None:
            if (moment, step) in pending:
                pending.remove((moment, step))
                self.kill()

        self.world.at = at

    def follow(self, tool: str, on_event: Callable[[], None] = lambda: None) -> None:
        """To its end, as a client would that repeats its request and resumes its stream."""
        text = orders(*((tool, {"entry": entry}) for entry in self.entries))
        while not self.seen or self.seen[-1]["type"] != "run_ended":
            self.host.revive()
            with suppress(httpx2.TransportError):
                self.thread = self.thread or self.host.begin(self.agent, text, key=self.name)
                for event in self.host.events(self.thread, after=len(self.seen)):
                    self.seen.append(event)
                    on_event()

    def check(self, *, kills: int) -> list[tuple[str, int]]:
        """That the transcript is whole. Gives each call's status, and how often it took effect."""
        eventually(lambda: self.kills == kills)
        self.host.revive()
        transcript = self.host.ask("GET", f"/threads/{self.thread}/export")
        events, run = transcript["events"], transcript["thread"]["run"]
        assert (run["status"], run["steps"]) == ("completed", STEPS), run
        assert [event["id"] for event in events] == list(range(1, len(events) + 1))
        assert events == self.seen
        kinds = [event["type"] for event in events]
        assert kinds.count("run_started") == kinds.count("run_ended") == 1

        roles = [event["message"]["role"] for event in events if event["type"] == "message"]
        assert roles == ["user", *["assistant", "tool"] * CALLS, "assistant"]
        *said, answer = (part["text"] for part in parts(events, "text", "assistant"))
        assert said == [f"This is step {step}." for step in range(1, STEPS)]
        calls, results = parts(events, "tool_call"), parts(events, "tool_result")
        assert [result["call_id"] for result in results] == [call["id"] for call in calls]
        assert answer.startswith("Done: ")
        assert results[-1]["text"] in answer

        with self.world.turn:
            effects = [self.world.effects[entry] for entry in self.entries]
        outcomes = list(zip((result["status"] for result in results), effects, strict=True))
        assert sum(outcome != ("ok", 1) for outcome in outcomes) <= kills, outcomes
        return outcomes

    def check_nothing_happened_twice(self, *, kills: int) -> None:
        assert set(self.check(kills=kills)) <= {("ok", 1), ("unknown", 1), ("unknown", 0)}


@pytest.fixture(scope="module")
def agent(host: Host) -> str:
    return host.add_agent("ledger_*")


@pytest.fixture
def run(host: Host, world: World, agent: str) -> Iterator[Run]:
    yield Run(host, world, agent)
    world.at = lambda moment, step: None
    host.revive()


@pytest.fixture(scope="module")
def usual_seconds(host: Host, world: World, agent: str) -> float:
    """What a run takes that nothing disturbs."""
    run, start = Run(host, world, agent), time.monotonic()
    run.follow("ledger_add")
    seconds = time.monotonic() - start
    run.check(kills=0)
    return seconds


@pytest.mark.parametrize("messages", range(1, 2 * STEPS + 1))
def test_a_kill_as_soon_as_a_message_is_stored(run: Run, messages: int) -> None:
    def on_event() -> None:
        if not run.kills and sum(event["type"] == "message" for event in run.seen) == messages:
            run.kill()

    run.follow("ledger_add", on_event)
    run.check_nothing_happened_twice(kills=1)


@pytest.mark.parametrize("moment", [Moment.MODEL_ASKED, Moment.MODEL_STREAMING])
def test_a_kill_before_each_reply_is_whole_loses_nothing(run: Run, moment: Moment) -> None:
    run.kill_at(moment, STEPS)
    run.follow("ledger_add")
    assert run.check(kills=STEPS) == [("ok", 1)] * CALLS


@pytest.mark.parametrize(
    ("moment", "steps"), [(Moment.MODEL_FINISHED, STEPS), (Moment.TOOL_FINISHED, CALLS)]
)
def test_a_kill_while_each_answer_is_being_stored(run: Run, moment: Moment, steps: int) -> None:
    run.kill_at(moment, steps)
    run.follow("ledger_add")
    run.check_nothing_happened_twice(kills=steps)


def test_a_call_that_is_cut_off_is_not_repeated(run: Run) -> None:
    run.kill_at(Moment.TOOL_RUNNING, CALLS)
    run.follow("ledger_add")
    assert run.check(kills=CALLS) == [("unknown", 1)] * CALLS


def test_an_idempotent_call_that_is_cut_off_is_repeated(run: Run) -> None:
    run.kill_at(Moment.TOOL_RUNNING, CALLS)
    run.follow("ledger_put")
    assert run.check(kills=CALLS) == [("ok", 2)] * CALLS


@pytest.mark.parametrize("seed", range(SEED, SEED + RANDOM_ROUNDS))
def test_a_kill_at_a_random_moment(usual_seconds: float, run: Run, seed: int) -> None:
    timer = Timer(random.Random(seed).uniform(0, usual_seconds), run.kill)
    timer.start()
    try:
        run.follow("ledger_add")
    finally:
        timer.join()
    run.check_nothing_happened_twice(kills=1)
