"""Chat Completions through the official Python client."""

import json
import os
import time
import uuid
from typing import Any
from urllib.request import ProxyHandler, build_opener

import openai
import pytest
from openai.types.chat import ChatCompletionMessageParam, ParsedChatCompletion
from shapes import Town, Weather

from host import client, plain, scripted, tenon

both_ways = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


def user(content: Any) -> ChatCompletionMessageParam:
    return {"role": "user", "content": content}


def complete(streamed: bool, **request: Any) -> ParsedChatCompletion[Any]:
    """Through one of the client's two helpers."""
    if not streamed:
        return client.chat.completions.parse(**request)
    with client.chat.completions.stream(
        **request, stream_options={"include_usage": True}
    ) as stream:
        return stream.get_final_completion()


def test_models_are_listed() -> None:
    model = plain()
    assert model in [listed.id for listed in client.models.list()]
    assert client.models.retrieve(model).id == model


@both_ways
def test_text_and_usage(streamed: bool) -> None:
    system = {"role": "system", "content": "Be brief."}
    completion = complete(streamed, model=plain(), messages=[system, user("Grüße 🪵")])
    [choice], usage = completion.choices, completion.usage
    assert choice.message.content == "You said: Be brief. / Grüße 🪵"
    assert choice.finish_reason == "stop"
    assert usage
    assert (usage.prompt_tokens, usage.completion_tokens, usage.total_tokens) == (1000, 200, 1200)
    assert usage.prompt_tokens_details
    assert usage.prompt_tokens_details.cached_tokens == 400


def test_a_bare_stream_has_one_choice_in_every_chunk() -> None:
    stream = client.chat.completions.create(model=plain(), messages=[user("hello")], stream=True)
    chunks = list(stream)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "You said: hello"
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert len({chunk.id for chunk in chunks}) == 1


def test_an_image_reaches_the_model() -> None:
    url = "data:image/png;base64,iVBORw0KGgo="
    parts = [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {"url": url}}]
    completion = client.chat.completions.create(model=plain(), messages=[user(parts)])
    assert completion.choices[0].message.content == f"You said: See {url}"


@both_ways
@pytest.mark.parametrize("behaviour", ["plain", "thinks"])
def test_parallel_calls_and_their_results(streamed: bool, behaviour: str) -> None:
    request = {"model": scripted(behaviour), "tools": [openai.pydantic_function_tool(Weather)]}
    messages: list[Any] = [user("Oslo and Lima")]
    [choice] = complete(streamed, messages=messages, **request).choices
    calls = choice.message.tool_calls or []
    assert choice.finish_reason == "tool_calls"
    assert [c.function.parsed_arguments for c in calls] == [
        Weather(city="Oslo"),
        Weather(city="Lima"),
    ]
    thought = choice.message.to_dict().get("reasoning_content")
    assert thought == ("Look it up." if behaviour == "thinks" else None)

    # The message goes back as the client gave it, which is how its documentation does it.
    messages.append(choice.message)
    for call, result in zip(calls, ["cold", "warm"], strict=True):
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    [choice] = complete(streamed, messages=messages, **request).choices
    assert choice.message.content == "Oslo is cold, Lima is warm"


@both_ways
def test_structured_output(streamed: bool) -> None:
    completion = complete(streamed, model=plain(), messages=[user("Bern")], response_format=Town)
    assert completion.choices[0].message.parsed == Town(name="Bern", bridges=7)


@both_ways
def test_a_refusal(streamed: bool) -> None:
    request = {"model": scripted("refuses"), "messages": [user("Bern")], "response_format": Town}
    message = complete(streamed, **request).choices[0].message
    assert (message.refusal, message.parsed) == ("I would rather not.", None)


def test_the_cap_ends_an_answer() -> None:
    [choice] = client.chat.completions.create(
        model=plain(), messages=[user("hello")], max_completion_tokens=2
    ).choices
    assert (choice.message.content, choice.finish_reason) == ("You said:", "length")


def test_leaving_a_stream_ends_the_upstream_call() -> None:
    question = uuid.uuid4().hex
    model = scripted("endless")
    with client.chat.completions.create(model=model, messages=[user(question)], stream=True) as it:
        assert any(chunk.choices[0].delta.content for chunk in it)
    direct = build_opener(ProxyHandler({}))
    with direct.open(f"{os.environ['UPSTREAM_URL']}/abandoned/{question}") as reply:
        assert reply.status == 200


def test_calls_are_booked_with_their_cost() -> None:
    model = scripted("plain", "--price", "input=3", "--price", "output=15")
    for streamed in (False, True):
        complete(streamed, model=model, messages=[user("hello")])

    deadline = time.monotonic() + 10
    while True:
        rows = [r for r in json.loads(tenon("usage", "--json"))["rows"] if r["model"] == model]
        if sum(row["requests"] for row in rows) == 2:
            break
        assert time.monotonic() < deadline, rows
    [row] = rows
    assert (row["input_tokens"], row["output_tokens"]) == (2000, 400)
    assert row["cost"] == pytest.approx((2000 * 3 + 400 * 15) / 1e6)
