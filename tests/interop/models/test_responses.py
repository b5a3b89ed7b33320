"""Responses through the official Python client, in front of a Chat Completions model."""

from typing import Any

import openai
import pytest
from openai.types.responses import ParsedResponse
from shapes import Town, Weather

from host import client, plain, scripted

both_ways = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


def respond(streamed: bool, **request: Any) -> ParsedResponse[Any]:
    """Through one of the client's two helpers."""
    if not streamed:
        return client.responses.parse(**request)
    with client.responses.stream(**request) as stream:
        return stream.get_final_response()


@both_ways
def test_text_and_usage(streamed: bool) -> None:
    response = respond(streamed, model=plain(), instructions="Be brief.", input="Grüße 🪵")
    assert (response.output_text, response.status) == (
        "You said: Be brief. / Grüße 🪵",
        "completed",
    )
    assert response.usage
    assert (response.usage.input_tokens, response.usage.output_tokens) == (1000, 200)
    assert response.usage.input_tokens_details.cached_tokens == 400
    assert response.usage.output_tokens_details.reasoning_tokens == 50


def test_events_come_in_order() -> None:
    events = list(client.responses.create(model=plain(), input="hello", stream=True))
    assert [kind.removeprefix("response.") for kind in dict.fromkeys(e.type for e in events)] == [
        "created",
        "in_progress",
        "output_item.added",
        "content_part.added",
        "output_text.delta",
        "output_text.done",
        "content_part.done",
        "output_item.done",
        "completed",
    ]
    assert [event.sequence_number for event in events] == list(range(len(events)))
    deltas = [event.delta for event in events if event.type == "response.output_text.delta"]
    assert "".join(deltas) == "You said: hello"


def test_an_image_reaches_the_model() -> None:
    url = "data:image/png;base64,iVBORw0KGgo="
    parts = [{"type": "input_text", "text": "See"}, {"type": "input_image", "image_url": url}]
    response = respond(False, model=plain(), input=[{"role": "user", "content": parts}])
    assert response.output_text == f"You said: See {url}"


@both_ways
@pytest.mark.parametrize("behaviour", ["plain", "thinks"])
def test_parallel_calls_and_their_results(streamed: bool, behaviour: str) -> None:
    request = {"model": scripted(behaviour), "tools": [openai.pydantic_function_tool(Weather)]}
    items: list[Any] = [{"role": "user", "content": "Oslo and Lima"}]
    output = respond(streamed, input=items, **request).output
    calls = [item for item in output if item.type == "function_call"]
    assert [call.parsed_arguments for call in calls] == [Weather(city="Oslo"), Weather(city="Lima")]

    items += output
    for call, result in zip(calls, ["cold", "warm"], strict=True):
        items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})
    assert respond(streamed, input=items, **request).output_text == "Oslo is cold, Lima is warm"


@both_ways
def test_structured_output(streamed: bool) -> None:
    response = respond(streamed, model=plain(), input="Bern", text_format=Town)
    assert response.output_parsed == Town(name="Bern", bridges=7)


@both_ways
def test_a_refusal(streamed: bool) -> None:
    events_or_response: Any = client.responses.create(
        model=scripted("refuses"), input="Bern", stream=streamed
    )
    response = list(events_or_response)[-1].response if streamed else events_or_response
    [part] = response.output[0].content
    assert (part.type, part.refusal) == ("refusal", "I would rather not.")


def test_the_cap_leaves_a_response_incomplete() -> None:
    response = client.responses.create(model=plain(), input="hello", max_output_tokens=2)
    assert (response.output_text, response.status) == ("You said:", "incomplete")
    assert response.incomplete_details
    assert response.incomplete_details.reason == "max_output_tokens"


def test_an_earlier_response_cannot_be_named() -> None:
    with pytest.raises(openai.BadRequestError, match="previous_response_id"):
        client.responses.create(model=plain(), input="hello", previous_response_id="resp_1")
