"""The lines that both runners print."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from tenon_client import ApiError, Event, text_of


def report(step: str, **facts: object) -> None:
    print(json.dumps({"step": step, **facts}), flush=True)


@contextmanager
def reporting_failure(step: str, expected: type[ApiError]) -> Iterator[None]:
    try:
        yield
    except expected as error:
        report(step, code=error.code, status=error.status, reason=error.reason)


def report_turn(step: str, events: list[Event]) -> None:
    streamed, reply, results, status = "", "", [], None
    for event in events:
        if event["type"] == "delta":
            streamed += event["text"]
        elif event["type"] == "reset":
            streamed = ""
        elif event["type"] == "run_ended":
            status = event["run"]["status"]
        elif event["type"] == "message":
            message = event["message"]
            reply = text_of(message) if message["role"] == "assistant" else reply
            results += [
                f"{part['name']} {part['status']}"
                for part in message["parts"]
                if part["type"] == "tool_result"
            ]
    stored = [f"{event['id']} {event['type']}" for event in events if "id" in event]
    report(step, events=stored, streamed=streamed, reply=reply, results=results, status=status)
