"""Recorded answers read as they should, and the turn after each carries back what it must."""

import pytest

from readings import ROUTES, Reading, Route
from recordings import Exchange, Recording, name_of, of_kind
from turns import assert_carried_back
from vendor import Vendor


def check(reading: Reading, recording: Recording, exchange: Exchange, route: Route) -> None:
    assert reading.error is None
    found = reading.as_expected()
    if route.streamed and "abridged" in recording.covers:
        # It lacks deltas, so a stream may have either those that are left or the final text.
        deltas = [e for e in exchange.events() if e["type"] == "response.output_text.delta"]
        if found["text"] == "".join(event["delta"] for event in deltas):
            found["text"] = exchange.expected["text"]
    assert found == exchange.expected
    if not route.streamed:
        assert len(reading.calls) == len(exchange.expected["tool_calls"])


@pytest.mark.parametrize("route", ROUTES, ids=str)
@pytest.mark.parametrize("recording", of_kind("answer"), ids=name_of)
def test_answer_and_next_turn(vendor: Vendor, recording: Recording, route: Route) -> None:
    first, *later = recording.exchanges
    with vendor.answering(first):
        reading = route.ask(vendor.model, recording)
        check(reading, recording, first, route)

    # Nothing follows a cut-off or a refusal. Where no second turn was recorded, the request for
    # one still shows what is carried back, and it is enough to see that once.
    if reading.finish not in ("stop", "tool_calls") or (vendor.bytewise and not later):
        return
    second = later[0] if later else first
    with vendor.answering(second):
        next_reading = route.ask(vendor.model, recording, earlier=reading)
        assert next_reading.error is None
    assert_carried_back(recording.provider, first, vendor.request.json())
    if later:
        check(next_reading, recording, second, route)
