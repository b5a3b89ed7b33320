"""The whole corpus, with a real embedding model."""

from typing import Any

import pytest

import corpus
from host import Knowledge
from questions import BY_KIND, QUESTIONS, file_of, mrr_at_10, recall_at_5

Results = dict[str, list[list[Any]]]


def table(ranks: dict[str, list[int | None]]) -> str:
    rows = [["mode", "MRR@10", "recall@5", *(f"MRR {kind}" for kind in BY_KIND)]]
    for mode, own in ranks.items():
        pairs = list(zip(QUESTIONS, own, strict=True))
        by_kind = [mrr_at_10([rank for it, rank in pairs if it.kind == kind]) for kind in BY_KIND]
        rows.append([mode, *(f"{it:.3f}" for it in (mrr_at_10(own), recall_at_5(own), *by_kind))])
    return "\n".join("".join(f"{cell:16}" for cell in row).rstrip() for row in rows)


def test_progress_reaches_done(knowledge: Knowledge, progress: list[Any]) -> None:
    embedded, last = [status["embedded"] for status in progress], progress[-1]
    assert embedded == sorted(embedded)
    assert any(0 < count < last["passages"] for count in embedded)
    documents = knowledge.call("list")["items"]
    assert [file_of(it) for it in documents] == corpus.files()
    assert last["ready"] == len(documents)
    assert all(it["indexed"] == it["passages"] > 0 for it in documents)
    assert sum(it["passages"] for it in documents) == last["embedded"]


def test_hybrid_is_at_least_as_good_as_either_half(
    results: Results, progress: list[Any], capsys: pytest.CaptureFixture[str]
) -> None:
    ranks = {
        mode: [it.rank_in(passages) for it, passages in zip(QUESTIONS, found, strict=True)]
        for mode, found in results.items()
    }
    with capsys.disabled():
        print(f"\n\n{len(QUESTIONS)} model-labelled questions, {progress[-1]['passages']} passages")
        print(table(ranks))
    for measure in (mrr_at_10, recall_at_5):
        for half in ("text", "vector"):
            assert measure(ranks["hybrid"]) >= measure(ranks[half]), (measure.__name__, half)


def test_each_passage_stands_where_its_citation_says(results: Results) -> None:
    passages = [passage for mode in results.values() for found in mode for passage in found]
    assert passages
    for passage in passages:
        section = corpus.sections(file_of(passage)).get(tuple(passage["headings"]), "")
        # Line by line, since each part of a table repeats its head.
        strays = [line for line in passage["text"].splitlines() if line.strip() not in section]
        assert not strays, (passage["source"], passage["headings"])
