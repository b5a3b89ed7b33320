"""Models' streams, and agents' runs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Any

from client import events, expect
from scene import Scene, endless_call, linger, word


@contextmanager
def chat(scene: Scene, text: str) -> Iterator[Iterator[str]]:
    """The pieces of the answer."""
    body = {"model": "scripted", "stream": True, "messages": [{"role": "user", "content": text}]}
    with scene.member.stream("POST", "openai/chat/completions", body) as reply:
        deltas = (choice["delta"] for event in events(reply) for choice in event["choices"])
        yield (delta["content"] for delta in deltas if delta.get("content"))


def ask_model(scene: Scene, chance: Random) -> None:
    text = word(chance) * 5
    with chat(scene, f"say {text}") as pieces:
        expect("".join(pieces), text)


def drop_model_stream(scene: Scene, chance: Random) -> None:
    with chat(scene, "ramble") as pieces:
        expect(next(pieces), "and on ")
        linger(chance)


@contextmanager
def new_thread(scene: Scene, text: str) -> Iterator[str]:
    """Gives its path, and deletes it at the end."""
    made = scene.member.ask("POST", "threads", {"agent": "helper", "message": {"text": text}})
    yield f"threads/{made['id']}"
    scene.member.ask("DELETE", f"threads/{made['id']}")


def follow(scene: Scene, thread: str, *ends: str) -> list[Any]:
    """Its events from the start, until the client hangs up at the first of those types."""
    seen = []
    with scene.member.stream("GET", f"{thread}/events?after=0") as reply:
        for event in events(reply):
            seen.append(event)
            if event.get("type", "delta") in ends:
                return seen
    raise AssertionError(f"the stream has ended: {seen}")


def run_agent(scene: Scene, chance: Random) -> None:
    text = word(chance)
    with new_thread(scene, f"use probe_echo {json.dumps({'value': text})}") as thread:
        seen = follow(scene, thread, "run_ended")
        expect(seen[-1]["run"]["status"], "completed")
        last = [event["message"] for event in seen if "message" in event][-1]
        expect((last["role"], last["parts"][0]["text"]), ("assistant", text))


def cancel_run(scene: Scene, chance: Random) -> None:
    """While its model talks or its tool runs, by `cancel` or by deleting the thread."""
    tool, arguments = endless_call(chance, scene.vendor)
    text = chance.choice(["ramble", f"use {tool} {json.dumps(arguments)}"])
    with new_thread(scene, text) as thread:
        follow(scene, thread, "delta", "tool_started")
        linger(chance)
        if chance.getrandbits(1):
            scene.member.ask("POST", f"{thread}/cancel")
            expect(follow(scene, thread, "run_ended")[-1]["run"]["status"], "cancelled")
