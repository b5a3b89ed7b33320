"""SmolLM2 in llama.cpp's server, through the host and the official Python client."""

import os

import openai
import pytest
from openai.types.chat import ChatCompletionUserMessageParam
from pydantic import BaseModel

from host import add_model, client

QUESTION = "What is the capital of France?"
MESSAGES: list[ChatCompletionUserMessageParam] = [{"role": "user", "content": QUESTION}]


class Answer(BaseModel):
    is_in_europe: bool


@pytest.fixture(scope="module")
def model() -> str:
    return add_model("smollm2", os.environ["REAL_MODEL_URL"])


def test_it_streams_the_answer_that_it_gives_directly(model: str) -> None:
    def ask(client: openai.OpenAI) -> tuple[list[str], int]:
        *chunks, last = client.chat.completions.create(
            model=model,
            messages=MESSAGES,
            temperature=0,
            max_tokens=24,
            stream=True,
            stream_options={"include_usage": True},
        )
        assert last.usage
        deltas = [chunk.choices[0].delta.content for chunk in chunks]
        return [delta for delta in deltas if delta], last.usage.total_tokens

    pieces, tokens = ask(client)
    assert "Paris" in "".join(pieces)
    assert len(pieces) > 1
    direct = client.with_options(base_url=f"{os.environ['REAL_MODEL_URL']}/v1", api_key="none")
    direct_pieces, direct_tokens = ask(direct)
    assert ("".join(pieces), tokens) == ("".join(direct_pieces), direct_tokens)


def test_it_streams_a_response(model: str) -> None:
    with client.responses.stream(model=model, input=QUESTION, temperature=0) as stream:
        assert "Paris" in stream.get_final_response().output_text


def test_it_keeps_to_a_schema(model: str) -> None:
    completion = client.chat.completions.parse(
        model=model, messages=MESSAGES, temperature=0, response_format=Answer
    )
    assert isinstance(completion.choices[0].message.parsed, Answer)


def test_a_prompt_that_is_too_long_is_an_overflow(model: str) -> None:
    with pytest.raises(openai.BadRequestError) as raised:
        client.responses.create(model=model, input=QUESTION * 200)
    assert raised.value.code == "context_length_exceeded"
