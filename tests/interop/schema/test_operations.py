import os
from collections import Counter
from pathlib import Path
from typing import Any

import pytest
from cases import changes
from exchange import exchange, load
from isolation import Pins
from samples import SAMPLES, Sample

import upstream
from world import WORKSPACE, World

ONLY = os.environ.get("SCHEMA_ONLY", "").split()
# Only a sandbox that is a machine has ports, and the suite runs no command on this one.
NEVER_SUCCEED = {"preview_sandbox"}


@pytest.fixture(scope="module")
def document(world: World) -> Any:
    return world.host.must("GET", "/openapi.json")


def id_of(operation: Any) -> str:
    return str(operation.definition.raw["operationId"])


def turn(operation: Any) -> tuple[bool, bool]:
    """Reads follow writes, to meet what those have stored. A plan that prunes ends the world."""
    return id_of(operation) == "apply_plan", operation.method.upper() == "GET"


def faults_of(operation: Any, world: World, pins: Pins, seen: Counter[int]) -> list[str]:
    """The first of each status."""

    def new_sample() -> Sample:
        sample = SAMPLES.get(id_of(operation), lambda _: Sample())(world)
        path = {"workspace": WORKSPACE, **sample.path}
        sample.path = {name: it for name, it in path.items() if f"{{{name}}}" in operation.path}
        return sample

    sample = new_sample()
    faults: dict[int, str] = {}
    for change in [None, *changes(operation, sample)]:
        status, fault = exchange(world.host, pins, operation, change(sample) if change else sample)
        seen[status] += 1
        if not change and status >= 300 and id_of(operation) not in NEVER_SUCCEED:
            faults[0] = f"its request in samples.py got {status}"
        if fault:
            faults.setdefault(status, fault)
        if status < 300 and operation.method.upper() != "GET":
            sample = new_sample()
    return list(faults.values())


def test_no_request_gets_a_server_error_or_a_reply_outside_the_document(
    world: World,
    document: Any,
    statuses: dict[str, Counter[int]],
    subtests: pytest.Subtests,
    tmp_path: Path,
) -> None:
    pins = Pins(world.mock, tmp_path)
    operations = [it.ok() for it in load(document, world.host.url).get_all_operations()]
    for operation in sorted(operations, key=turn):
        if not ONLY or id_of(operation) in ONLY:
            with subtests.test(id_of(operation)):
                if faults := faults_of(operation, world, pins, statuses[id_of(operation)]):
                    pytest.fail("\n".join(faults), pytrace=False)


def test_every_operation_was_tried(document: Any, statuses: dict[str, Counter[int]]) -> None:
    ids = [it["operationId"] for item in document["paths"].values() for it in item.values()]
    assert sorted(name for name, seen in statuses.items() if seen) == sorted(ONLY or ids)
    assert SAMPLES.keys() <= set(ids)


def test_the_host_neither_panicked_nor_tried_to_leave(world: World) -> None:
    assert [it for it in world.host.log.read_text().splitlines() if "panicked" in it] == []
    assert upstream.tunnels == []
