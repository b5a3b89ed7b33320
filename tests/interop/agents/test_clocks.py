"""A host whose wall clock is set while it runs, by libfaketime."""

import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import pytest

from host import Host, parts
from host_process import eventually
from world import World, orders

Clock = Callable[[float], None]


@pytest.fixture
def set_clock(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Clock:
    """Takes the hours from the true time."""
    offset, draft = tmp_path / "offset", tmp_path / "draft"

    def set_clock(hours: float) -> None:
        draft.write_text(f"{hours * 3600:+.0f}\n")
        draft.replace(offset)

    set_clock(0)
    monkeypatch.setenv("LD_PRELOAD", os.environ["LIBFAKETIME"])
    monkeypatch.setenv("FAKETIME_TIMESTAMP_FILE", str(offset))
    monkeypatch.setenv("FAKETIME_NO_CACHE", "1")
    monkeypatch.setenv("FAKETIME_DONT_FAKE_MONOTONIC", "1")
    return set_clock


@pytest.fixture
def faked(set_clock: Clock, tmp_path: Path, compiled: Path) -> Iterator[Host]:
    with Host.running(tmp_path, compiled) as host:
        yield host


def firings(host: Host, name: str) -> list[Any]:
    history = host.ask("GET", f"/triggers/{name}/history", token=host.admin_token)
    return list(history["firings"])


def test_slots_that_a_jump_passes_fire_as_one_and_never_again(
    faked: Host, set_clock: Clock
) -> None:
    soon = datetime.now(UTC) + timedelta(minutes=30)
    hourly = ["--cron", f"{soon.minute} * * * *", "--tool", "time_now"]
    faked.tenon("trigger", "add", "kept", *hourly)
    faked.tenon("trigger", "add", "skipping", *hourly, "--skip-missed")

    set_clock(3)
    eventually(lambda: [it for it in firings(faked, "kept") if it["status"] == "done"])
    [first] = firings(faked, "kept")

    # Back to before that slot, and then past it again. `witness` tells when the host has seen each.
    for hours in (0, 3):
        set_clock(hours)
        name = f"witness{hours}"
        faked.tenon("trigger", "add", name, "--cron", "* * * * * *", "--tool", "time_now")
        eventually(lambda name=name: len(firings(faked, name)) >= 2)  # type: ignore[misc]
    slots = [it["due_at"] for it in firings(faked, "kept")]
    assert slots.count(first["due_at"]) == 1
    assert len(set(slots)) == len(slots)
    assert not [it for it in firings(faked, "skipping") if it["status"] == "done"]


def test_an_approval_that_nobody_gives_expires_and_the_run_goes_on(
    faked: Host, set_clock: Clock, world: World
) -> None:
    faked.add_model("scripted", f"http://{world.address}")
    faked.tenon("policy", "ask", "time_now")
    thread = faked.begin(faked.add_agent("time_now"), orders(("time_now", {})))
    waiting = list(faked.events(thread))[-1]
    assert waiting["type"] == "run_waiting"

    set_clock(7 * 24 + 1)
    events = faked.complete(thread, waiting["id"])
    assert events[0]["type"] == "approval_decided"
    assert (events[0]["approved"], events[0]["by"]) == (False, None)
    assert [part["status"] for part in parts(events, "tool_result")] == ["denied"]
