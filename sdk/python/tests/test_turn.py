from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

from tenon_client import Event
from tenon_client._turn import Turn


def message(id: int, role: str, text: str, **more: int) -> Any:
    said = {"id": id, "role": role, "parts": [{"type": "text", "text": text}], **more}
    return {"type": "message", "id": id, "message": said}


def delta(text: str) -> Event:
    return {"type": "delta", "text": text, "reasoning": ""}


def taken(receipt: int, events: Iterable[Any]) -> list[Event]:
    turn = Turn(receipt)
    return [own for event in events for own in turn.take(event)]


def as_the_host_might_send(reply: str, random: Random) -> Iterator[Event]:
    """It begins again at each reconnection, and stops wherever the message overtakes it."""
    sent = 0
    while random.random() < 0.9:
        if random.random() < 0.2:
            sent = 0
            yield {"type": "reset"}
        piece = reply[sent : sent + random.randint(1, 6)]
        sent += len(piece)
        yield delta(piece)


def test_deltas_add_up_to_the_replies() -> None:
    random = Random(5)
    for _ in range(2000):
        replies = ["".join(random.choices("ab 三", k=random.randrange(20))) for _ in range(3)]
        events = [message(1, "user", "Hello")]
        for id, reply in enumerate(replies, 2):
            events += [*as_the_host_might_send(reply, random), message(id, "assistant", reply)]
        given = taken(1, events)
        shown = "".join(it["text"] if it["type"] == "delta" else "|" for it in given)
        assert shown == "|".join(["", *replies, ""])


def test_a_reply_that_turns_out_otherwise_is_reset() -> None:
    given = taken(1, [message(1, "user", "Hi"), delta("Yes"), message(2, "assistant", "No")])
    assert given[1:-1] == [delta("Yes"), {"type": "reset"}, delta("No")]


def test_a_step_that_begins_again_is_given_again() -> None:
    events = [message(1, "user", "Hi"), delta("Yes"), {"type": "reset", "id": 2}, delta("Yes")]
    assert taken(1, events) == events


def test_a_queued_message_passes_over_the_run_before() -> None:
    queued, own = {"type": "queued", "id": 3}, message(6, "user", "Next", queued_as=3)
    earlier = [delta("Old"), message(4, "assistant", "Old"), {"type": "run_ended", "id": 5}]
    assert taken(3, [queued, *earlier, own]) == [queued, own]
