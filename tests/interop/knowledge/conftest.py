from collections.abc import Iterator
from typing import Any

import pytest

pytest.register_assert_rewrite("host", "host_process")

import corpus  # noqa: E402
from host import Host, Knowledge  # noqa: E402
from model import MODEL, Model, serving  # noqa: E402
from questions import DEPTH, QUESTIONS  # noqa: E402


@pytest.fixture(scope="session")
def model_url() -> Iterator[str]:
    with serving(Model()) as url:
        yield url


@pytest.fixture(scope="session")
def host(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Host]:
    with Host(tmp_path_factory.mktemp("host")).started() as host:
        yield host


@pytest.fixture(scope="session")
def knowledge(host: Host, model_url: str) -> Knowledge:
    """It has been given the corpus, and may still be reading."""
    knowledge = Knowledge(host, "corpus")
    knowledge.use_model(MODEL, model_url)
    knowledge.tenon("knowledge", "add", str(corpus.folder()), "--no-wait")
    return knowledge


@pytest.fixture(scope="session")
def progress(knowledge: Knowledge) -> list[Any]:
    return knowledge.wait_until_embedded()


@pytest.fixture(scope="session")
def results(knowledge: Knowledge, progress: list[Any]) -> dict[str, list[list[Any]]]:
    """By mode, the passages that are found for each question."""
    return {
        mode: [knowledge.search(question.text, mode, DEPTH) for question in QUESTIONS]
        for mode in ("text", "vector", "hybrid")
    }
