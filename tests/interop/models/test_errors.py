"""Failures become the official Python client's own exceptions."""

from collections.abc import Callable
from typing import Any

import openai
import pytest

from host import client, plain, scripted
from script import FAILURES


def chat(model: str, stream: bool) -> Any:
    return client.chat.completions.create(
        model=model, messages=[{"role": "user", "content": "hello"}], stream=stream
    )


def responses(model: str, stream: bool) -> Any:
    return client.responses.create(model=model, input="hello", stream=stream)


Ask = Callable[[str, bool], Any]


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("ask", [chat, responses])
@pytest.mark.parametrize(
    ("behaviour", "exception", "status"),
    [
        ("bad-key", openai.InternalServerError, 502),
        ("bad-request", openai.BadRequestError, 400),
        ("overflow", openai.BadRequestError, 400),
        ("overloaded", openai.InternalServerError, 503),
        ("quota", openai.RateLimitError, 429),
        ("rate-limited", openai.RateLimitError, 429),
    ],
)
def test_an_upstream_error(
    behaviour: str, exception: type[openai.APIStatusError], status: int, ask: Ask, stream: bool
) -> None:
    with pytest.raises(exception, match=FAILURES[behaviour].message) as raised:
        ask(scripted(behaviour), stream)
    body: Any = raised.value.body
    assert raised.value.status_code == status
    assert body["upstream_status"] == FAILURES[behaviour].status


@pytest.mark.parametrize("behaviour", ["overflow", "quota", "rate-limited"])
def test_codes_that_clients_act_on_are_kept(behaviour: str) -> None:
    with pytest.raises(openai.APIStatusError) as raised:
        chat(scripted(behaviour), False)
    assert raised.value.code == FAILURES[behaviour].code


def test_a_rate_limit_says_how_long_to_wait() -> None:
    with pytest.raises(openai.RateLimitError) as raised:
        chat(scripted("rate-limited"), False)
    assert raised.value.response.headers["retry-after"] == "7"


@pytest.mark.parametrize("ask", [chat, responses])
@pytest.mark.parametrize("behaviour", ["breaks", "cut-off"])
def test_a_stream_that_fails_midway_raises(behaviour: str, ask: Ask) -> None:
    received: list[Any] = []
    stream = ask(scripted(behaviour), True)
    with pytest.raises(openai.APIError) as raised:
        received.extend(stream)
    # Its subclasses would mean a broken connection or a malformed event.
    assert raised.type is openai.APIError
    assert received


def test_a_fallback_answers_for_a_model_that_fails() -> None:
    completion = chat(scripted("overloaded", "--fallback", plain()), False)
    assert completion.choices[0].message.content == "You said: hello"


def test_an_unknown_model() -> None:
    with pytest.raises(openai.NotFoundError, match="no-such-model"):
        chat("no-such-model", False)


def test_a_wrong_token() -> None:
    with pytest.raises(openai.AuthenticationError) as raised:
        client.with_options(api_key="wrong").models.list()
    body: Any = raised.value.body
    assert body["message"]
    assert raised.value.type
