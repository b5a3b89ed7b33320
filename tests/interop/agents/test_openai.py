"""An agent as a model, to the official Python client."""

import openai
import pytest
from openai.types.chat import ChatCompletionMessageParam

from host import WORKSPACE, Host, new_name
from world import World, orders


@pytest.fixture
def client(host: Host) -> openai.OpenAI:
    return openai.OpenAI(
        base_url=f"{host.url}{WORKSPACE}/openai",
        api_key=host.token,
        max_retries=0,
        timeout=60,
        http_client=openai.DefaultHttpxClient(trust_env=False),
        _strict_response_validation=True,
    )


@pytest.fixture(scope="module")
def model(host: Host) -> str:
    return "agent:" + host.add_agent("ledger_add", instructions="Keep the books.")


def test_it_is_listed(client: openai.OpenAI, model: str) -> None:
    assert model in [listed.id for listed in client.models.list()]


def test_it_runs_its_own_tools(client: openai.OpenAI, model: str, world: World) -> None:
    entry = new_name("whole") + "-1"
    completion = client.chat.completions.create(
        model=model,
        messages=[{"role": "user", "content": orders(("ledger_add", {"entry": entry}))}],
    )
    [choice] = completion.choices
    assert (choice.finish_reason, choice.message.tool_calls) == ("stop", None)
    assert entry in (choice.message.content or "")
    assert world.effects[entry] == 1
    assert completion.usage
    assert completion.usage.total_tokens == 2 * 1200


def test_it_streams_and_reads_the_history(client: openai.OpenAI, model: str) -> None:
    messages: list[ChatCompletionMessageParam] = [
        {"role": "user", "content": "one"},
        {"role": "assistant", "content": "two"},
        {"role": "user", "content": "three"},
    ]
    with client.chat.completions.stream(model=model, messages=messages) as stream:
        pieces = [event.delta for event in stream if event.type == "content.delta"]
        assert stream.get_final_completion().choices[0].finish_reason == "stop"
    assert "Keep the books." in "".join(pieces)
    assert "".join(pieces).endswith("one / two / three")


def test_it_streams_a_response(client: openai.OpenAI, model: str, world: World) -> None:
    entry = new_name("response") + "-1"
    text = orders(("ledger_add", {"entry": entry}))
    with client.responses.stream(model=model, input=text) as stream:
        assert entry in stream.get_final_response().output_text
    assert world.effects[entry] == 1


def test_an_agent_that_does_not_exist_is_not_found(client: openai.OpenAI) -> None:
    with pytest.raises(openai.NotFoundError):
        client.responses.create(model="agent:nobody", input="Hello?")
