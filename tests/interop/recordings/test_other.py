"""Recorded embeddings and transcripts."""

import pytest

from host import gateway
from recordings import Recording, name_of, of_kind
from vendor import Vendor


@pytest.mark.parametrize("recording", of_kind("embeddings"), ids=name_of)
def test_embeddings(vendor: Vendor, recording: Recording) -> None:
    [exchange] = recording.exchanges
    count, dimensions = exchange.expected["vectors"], exchange.expected["dimensions"]
    texts = [f"text {number}" for number in range(count)]
    with vendor.answering(exchange):
        body = {"model": vendor.model, "input": texts, "dimensions": dimensions}
        reply = gateway.post("embeddings", json=body)
        assert reply.status_code == 200, reply.text

    vectors = [item["embedding"] for item in reply.json()["data"]]
    assert [len(vector) for vector in vectors] == [dimensions] * count
    assert vectors == [pytest.approx(e["values"]) for e in exchange.events()[0]["embeddings"]]


@pytest.mark.parametrize("recording", of_kind("transcript"), ids=name_of)
def test_transcript(vendor: Vendor, recording: Recording) -> None:
    [exchange] = recording.exchanges
    sound = bytes(range(256))
    with vendor.answering(exchange):
        files = {"file": ("speech.mp3", sound, "audio/mpeg")}
        reply = gateway.post("audio/transcriptions", data={"model": vendor.model}, files=files)
        assert reply.status_code == 200, reply.text

    assert sound in vendor.request.body
    assert reply.json()["text"] == exchange.expected["text"]
    # The provider contract does not split input tokens into sound and text.
    usage = {k: v for k, v in exchange.expected["usage"].items() if k != "input_token_details"}
    assert {key: reply.json()["usage"].get(key) for key in usage} == usage
