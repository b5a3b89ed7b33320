"""A step that is past a limit fails its run, which says why."""

from collections.abc import Callable
from typing import Any

import pytest
from contracts import workflow

import attempts as to
from client import Client, fresh, ok
from model import Model
from stated import KIB, Stated

TIME = Stated("a workflow's step | 5 s")


def growing_to(size: int) -> bytes:
    more = f"(i32.sub (i32.const {-(-size // (64 * KIB))}) (memory.size))"
    return workflow(f"(if (i32.lt_s (memory.grow {more}) (i32.const 0)) (then unreachable))")


STEPS: dict[Stated, Callable[[int], bytes]] = {
    Stated("a workflow's step | 64 MiB"): growing_to,
    Stated("a workflow's step | 64 KiB"): lambda n: workflow(state=n),
    Stated("a workflow's step | 256 actions"): lambda n: workflow(actions=n),
    Stated("a workflow's step | 1 MiB"): lambda n: workflow(actions=2, note=n),
}


def run(client: Client, model: Model, component: bytes) -> Any:
    ok(client.install(name := fresh(), component))
    return to.converse(client, model.url, "hello", workflow=name)


@pytest.mark.parametrize("stated", STEPS, ids=str)
def test_the_most_passes_and_one_more_fails_the_run(
    client: Client, model: Model, stated: Stated
) -> None:
    passed = run(client, model, STEPS[stated](stated.number))
    assert passed["status"] == "completed", passed
    assert (
        stated.spelling in run(client, model, STEPS[stated](stated.number + 1))["error"]["message"]
    )


def test_a_step_with_no_end_is_stopped(client: Client, model: Model) -> None:
    assert f"{TIME.number}s" in run(client, model, workflow("(loop (br 0))"))["error"]["message"]
