"""Threads, beyond the scenario."""

from collections.abc import Iterable, Iterator
from threading import Timer

import pytest
from tenon_client import Event, Tenon, Workspace, attachment, errors, text_of

from host import Host
from model import ENDLESS, USUAL_REPLY


def said(events: Iterable[Event]) -> str:
    return "".join(event["text"] for event in events if event["type"] == "delta")


def read_until(kind: str, events: Iterator[Event]) -> Event:
    return next(event for event in events if event["type"] == kind)


def test_an_attachment_comes_back(workspace: Workspace) -> None:
    thread = workspace.agent("helper").start()
    assert said(thread.chat("Read", attachments=[attachment("a.txt", b"wood")])) == USUAL_REPLY
    *_, first = thread.messages()
    [file] = [part for part in first["parts"] if part["type"] == "file"]
    assert (file["mime_type"], thread.blob(file["blob"])) == ("text/plain", b"wood")


def test_the_largest_message_fits_the_stream(workspace: Workspace) -> None:
    thread, text = workspace.agent("helper").start(), '"' * 2**20
    thread.send(text)
    event = next(thread.events())
    assert event["type"] == "message"
    assert text_of(event["message"]) == text


def test_a_key_makes_one_thread_and_one_message(workspace: Workspace) -> None:
    thread, again = (workspace.agent("helper").start(key="order-7") for _ in range(2))
    assert thread.id == again.id
    assert thread.send("Hello", key="a") == thread.send("Hello", key="a")
    assert said(thread.chat("Hello", key="a")) == USUAL_REPLY
    assert thread.rename("Order")["title"] == thread.export()["thread"]["title"] == "Order"
    assert len(list(thread.messages())) == 2


def test_a_queued_chat_gives_its_own_run_only(workspace: Workspace) -> None:
    thread = workspace.agent("helper").start()
    asked = read_until("approval_requested", thread.chat("What day is tomorrow?"))
    assert asked["type"] == "approval_requested"
    second = thread.chat("And then?")
    assert next(second)["type"] == "queued"
    workspace.approvals.approve(asked["approval"]["id"])
    assert said(second) == USUAL_REPLY


def test_a_cancelled_run_is_retried(workspace: Workspace) -> None:
    thread = workspace.agent("helper").start()
    read_until("run_waiting", thread.chat("What day is tomorrow?"))
    stopped = thread.cancel()["last_event"]
    thread.retry()
    ended = read_until("run_ended", thread.events(after=stopped))
    assert ended["type"] == "run_ended"
    assert ended["run"] == thread.get()["run"]
    assert ended["run"]["status"] == "completed"


def test_a_stream_ends_with_its_thread(workspace: Workspace) -> None:
    thread = workspace.agent("helper").start()
    thread.send("Hello")
    read_until("run_ended", events := thread.events())
    thread.delete()
    with pytest.raises(errors.NotFoundError):
        next(events)


def test_a_stream_outlasts_its_token(host: Host, workspace: Workspace) -> None:
    issued = []

    def mint() -> str:
        issued.append(workspace.end_user_token("ada", tools=["agent:helper"], expires_in=2))
        return issued[-1]["token"]

    with Tenon(host.url, mint) as tenon:
        thread = tenon.workspace(workspace.name).agent("helper").start()
        thread.send("Hello")
        read_until("run_ended", events := thread.events())
        Timer(3, thread.send, ["Again"]).start()
        event = read_until("message", events)
        assert event["type"] == "message"
        assert text_of(event["message"]) == "Again"
        assert len(issued) > 1


def test_a_chat_outlasts_a_restart(host: Host, workspace: Workspace) -> None:
    thread = workspace.agent("helper").start()
    read_until("delta", chat := thread.chat(ENDLESS))
    host.kill()
    host.revive()
    assert next(chat)["type"] == "reset"
    assert said([read_until("delta", chat)]) == "And on"
    thread.cancel()
    assert [event["type"] for event in chat] == ["message", "run_ended"]
