"""Answers that the real host cannot be made to give."""

from collections.abc import Callable

import httpx2
import pytest
from tenon_client import Tenon, TenonError, _retries, errors

Trouble = httpx2.Response | httpx2.TransportError


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_retries, "LONGEST_PAUSE", 0.001)


def client(
    answer: Callable[[], Trouble], token: str | Callable[[], str] = "token"
) -> tuple[Tenon, list[httpx2.Request]]:
    sent = []

    def respond(request: httpx2.Request) -> httpx2.Response:
        sent.append(request)
        if isinstance(trouble := answer(), Exception):
            raise trouble
        return trouble

    http = httpx2.Client(transport=httpx2.MockTransport(respond))
    return Tenon("http://127.0.0.1", token, http=http, patience=0.2), sent


def refusal(status: int, code: str, wait: str = "") -> httpx2.Response:
    body = {"error": {"code": code, "message": "no"}}
    return httpx2.Response(status, json=body, headers={"Retry-After": wait} if wait else {})


def stream(text: str) -> httpx2.Response:
    return httpx2.Response(200, text=text, headers={"Content-Type": "text/event-stream"})


@pytest.mark.parametrize(
    ("trouble", "reads", "calls"),
    [
        (httpx2.ConnectError("refused"), 4, 4),
        (httpx2.ReadError("reset"), 4, 1),
        (httpx2.ReadTimeout(""), 4, 1),
        (httpx2.Response(502, text="<h1>Bad gateway</h1>"), 4, 1),
        (httpx2.Response(307, headers={"Location": "/elsewhere"}), 1, 1),
        (httpx2.Response(200, text="<h1>Sign in</h1>"), 1, 1),
        (refusal(429, "too_many_calls", wait="0"), 4, 4),
        (refusal(429, "too_many_calls"), 4, 1),
        (refusal(429, "too_many_calls", wait="3600"), 1, 1),
        (refusal(503, "unavailable", wait="0"), 4, 1),
        (refusal(500, "internal"), 1, 1),
        (refusal(401, "unauthorized"), 1, 1),
    ],
)
def test_how_often_a_request_is_sent(trouble: Trouble, reads: int, calls: int) -> None:
    tenon, sent = client(lambda: trouble)
    with pytest.raises(TenonError):
        tenon.me()
    with pytest.raises(TenonError):
        tenon.workspace().tools.call("time_now")
    assert [request.method for request in sent] == ["GET"] * reads + ["POST"] * calls


def test_a_token_is_renewed_once() -> None:
    tenon, sent = client(lambda: refusal(401, "unauthorized"), iter("abc").__next__)
    with pytest.raises(errors.UnauthorizedError):
        tenon.me()
    assert [request.headers["Authorization"] for request in sent] == ["Bearer a", "Bearer b"]


def test_a_bad_token_is_not_shown() -> None:
    with pytest.raises(ValueError, match=r"^a token is one line of ASCII text$"):
        Tenon("http://127.0.0.1", "sec\nret")


def test_a_stream_gives_up_on_a_host_that_never_answered() -> None:
    tenon, sent = client(lambda: httpx2.ConnectError("refused"))
    with pytest.raises(errors.ConnectionFailedError):
        next(tenon.workspace().thread("t").events())
    assert len(sent) == 4


def test_a_stream_gives_later_types_and_reconnects_while_its_patience_lasts() -> None:
    answers = iter([stream('event: later\ndata: {"id": 9, "new": true}\n\n')])
    tenon, sent = client(lambda: next(answers, httpx2.ConnectError("refused")))
    events = tenon.workspace().thread("t").events(after=8)
    assert dict(next(events)) == {"type": "later", "id": 9, "new": True}
    with pytest.raises(errors.ConnectionFailedError):
        next(events)
    assert [request.headers["Last-Event-ID"] for request in sent[:7]] == ["8"] + ["9"] * 6


def test_a_service_stream_resumes_where_it_began_if_it_breaks_before_an_event() -> None:
    answers = iter([stream("id: 7\n\n"), stream('id: 7\n\nid: 9\ndata: {"id": 9}\n\n')])
    tenon, sent = client(lambda: next(answers, refusal(404, "not_found")))
    events = tenon.workspace().service("s").events(topic="a.*")
    assert next(events)["id"] == 9
    with pytest.raises(errors.NotFoundError):
        next(events)
    assert [request.headers.get("Last-Event-ID") for request in sent] == [None, "7", "9"]
    assert {request.url.params["topic"] for request in sent} == {"a.*"}
