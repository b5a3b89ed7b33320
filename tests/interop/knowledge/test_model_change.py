"""One page, in a workspace of its own, since all of it is embedded twice."""

import time

import corpus
from host import Host, Knowledge
from model import MIRRORED, MODEL
from questions import QUESTIONS

PAGE = "Reference/Server.md"


def test_all_is_embedded_again_when_the_model_changes(host: Host, model_url: str) -> None:
    knowledge = Knowledge(host, "changing")
    queries = [it.text for it in QUESTIONS if it.answers[0].startswith(PAGE)]

    def nearest() -> list[list[int]]:
        return [[it["number"] for it in knowledge.search(query, "vector", 3)] for query in queries]

    knowledge.use_model(MODEL, model_url)
    knowledge.tenon("knowledge", "add", str(corpus.folder() / PAGE))
    total, before = knowledge.wait_until_embedded()[-1]["passages"], nearest()
    assert {len(numbers) for numbers in before} == {3}

    knowledge.use_model(MIRRORED, model_url)
    # The service hears of the change a moment later.
    deadline = time.monotonic() + 60
    while knowledge.call("status")["embedded"] == total:
        assert time.monotonic() < deadline, "it has kept the old vectors"
        time.sleep(0.02)
    assert knowledge.search("bodyLimit", "hybrid", 1)

    assert knowledge.wait_until_embedded()[-1]["embedded"] == total
    # Mirroring keeps all distances, so only a vector that was left behind could change these.
    assert nearest() == before
