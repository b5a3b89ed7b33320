"""Recorded errors reach the client with their kind and the vendor's words."""

from typing import Any

import pytest

from host import booked
from readings import ROUTES, Route
from recordings import Exchange, Recording, name_of, of_kind
from vendor import Vendor

pytestmark = pytest.mark.parametrize("route", ROUTES, ids=str)


def error_in(exchange: Exchange) -> Any:
    return next(event["error"] for event in exchange.events() if event.get("error"))


def status_for(exchange: Exchange) -> int:
    """A key that the vendor refuses is the operator's fault, so the client must not see a 401."""
    if exchange.status == 401 or "API_KEY_INVALID" in exchange.body:
        return 502
    return 429 if exchange.status == 429 or "insufficient_quota" in exchange.body else 400


@pytest.mark.parametrize("recording", of_kind("http-error"), ids=name_of)
def test_http_error(vendor: Vendor, recording: Recording, route: Route) -> None:
    for exchange in recording.exchanges:
        with vendor.answering(exchange):
            reading = route.ask(vendor.model, recording)
        assert reading.status == status_for(exchange)
        assert reading.error["upstream_status"] == exchange.expected["status"]
        assert error_in(exchange)["message"] in reading.error["message"]


@pytest.mark.parametrize("recording", of_kind("failure"), ids=name_of)
def test_failure_under_200(vendor: Vendor, recording: Recording, route: Route) -> None:
    [exchange] = recording.exchanges
    with vendor.answering(exchange):
        reading = route.ask(vendor.model, recording)
    assert reading.finish == "error"
    assert reading.status == status_for(exchange) or (route.streamed and reading.status == 200)
    assert error_in(exchange)["message"] in reading.error["message"]

    # An error has no place for usage, so it is read from the books.
    row = booked(vendor.model)
    for count in ("input_tokens", "output_tokens"):
        assert row[count] == (exchange.expected[count] or 0)
