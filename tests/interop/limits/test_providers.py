"""The limits of docs/providers.md on what a vendor is sent, and on its errors."""

import json
from typing import Any

import pytest
from scripted import Answer, Request, Scripted, in_json

import attempts as to
from client import Client, ok
from model import Model
from stated import Stated
from upstream import running

TEXTS = "providers.md | Texts in one upstream request for embeddings"
BATCHES = {"openai": Stated(f"{TEXTS} | 256"), "gemini": Stated(f"{TEXTS} | 100")}
ERROR = Stated("providers.md | An error | 64 KiB")
BRANCHES = Stated("providers.md | Branches folded into a schema's root | 256")
HELLO = [{"role": "user", "content": "hello"}]


def texts_in(request: Request) -> Any:
    return request.json.get("input") or request.json["requests"]


def embed(request: Request) -> Answer:
    """In both vendors' shapes at once."""
    vectors = [{"embedding": [1], "values": [1]} for _ in texts_in(request)]
    return in_json({"data": vectors, "embeddings": vectors})


@pytest.mark.parametrize("provider", BATCHES)
def test_a_text_too_many_takes_a_second_request(client: Client, provider: str) -> None:
    most = BATCHES[provider].number
    with running(Scripted(embed)) as vendor:
        place = {"base_url": vendor.url, "allow_hosts": [vendor.address]}
        ok(client.put("models/m", provider=provider, model="m", **place))
        reply = client.post("openai/embeddings", model="m", input=to.names(most + 1))
    assert len(ok(reply)["data"]) == most + 1
    assert [len(texts_in(it)) for it in vendor.asked] == [most, 1]


def test_an_error_is_read_only_so_far(client: Client) -> None:
    body = json.dumps({"error": {"message": "the very end"}}).rjust(ERROR.number).encode()
    with running(Scripted(lambda _: Answer(body, 400, stalls=True))) as vendor:
        ok(to.model(client, "m", vendor.url, retries=0))
        reply = client.post("openai/chat/completions", model="m", messages=HELLO)
    assert reply.json()["error"]["message"].endswith("the very end"), reply.text


def test_a_branch_too_many_is_not_folded(client: Client, model: Model) -> None:
    # The root is one of them.
    names = to.names(BRANCHES.number)
    schema = {"anyOf": [{"properties": {it: {"type": "string"}}} for it in names]}
    tools = [{"type": "function", "function": {"name": "a", "parameters": schema}}]
    ok(to.model(client, "m", model.url))
    ok(client.post("openai/chat/completions", model="m", messages=HELLO, tools=tools))
    [sent] = model.asked[0]["tools"]
    assert list(sent["function"]["parameters"]["properties"]) == names[:-1]
