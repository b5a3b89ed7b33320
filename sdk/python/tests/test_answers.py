import json
import pickle
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from random import Random
from typing import Any, get_args

import httpx2
import pytest
from tenon_client import ApiError, TenonError, errors, types
from tenon_client._answers import error_of
from tenon_client._feed import event_of
from tenon_client._retries import retry_after


def any_json(random: Random, depth: int = 3) -> Any:
    if depth == 0 or random.random() < 0.2:
        return random.choice([None, 7, [], "", "not_found", "a later code"])
    keys = random.sample(["error", "code", "message", "hint", "logs"], random.randrange(6))
    return {key: any_json(random, depth - 1 - random.randrange(depth)) for key in keys}


def any_body(random: Random) -> str:
    text = json.dumps(any_json(random))
    return text if random.random() < 0.8 else text[: random.randrange(len(text))]


def test_any_failure_becomes_an_error() -> None:
    random = Random(2)
    raised = [error_of(httpx2.Response(500, text=any_body(random))) for _ in range(5000)]
    assert all(str(error) == str(pickle.loads(pickle.dumps(error))) for error in raised)
    assert set(map(type, raised)) == {errors.NotFoundError, ApiError, errors.UnexpectedAnswerError}


def test_any_frame_becomes_an_event_or_an_error() -> None:
    random = Random(3)
    for _ in range(5000):
        kind = random.choice(["delta", "error", "a_later_type"])
        try:
            event = event_of(httpx2.ServerSentEvent(kind, any_body(random)))
        except TenonError:
            continue
        assert event["type"] == kind != "error"


def test_every_code_has_a_class() -> None:
    assert set(errors.BY_CODE) == set(get_args(types.Code))


def test_retry_after_is_seconds_or_a_date() -> None:
    in_a_minute = format_datetime(datetime.now(UTC) + timedelta(minutes=1), usegmt=True)
    assert retry_after("7") == 7
    assert retry_after(in_a_minute) == pytest.approx(60, abs=5)
    assert [retry_after(it) for it in ("", "-1", "nan", "²")] == [None] * 4


def test_no_retry_after_fails_or_is_negative() -> None:
    random, words = Random(4), ["Sun,", "09", "Mar", "2025", "9" * 30, "19:30:00", "GMT", "-9999"]
    for _ in range(5000):
        header = " ".join(word for word in words if random.random() < 0.7)
        assert (retry_after(header) or 0) >= 0
