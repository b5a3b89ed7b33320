"""The model-labelled questions, and the measures of how well a search answers them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

DEPTH = 10


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    answers: list[str]
    quote: str = ""

    def is_answered_by(self, passage: Any) -> bool:
        place = " > ".join([file_of(passage), *passage["headings"][-1:]])
        return place in self.answers and self.quote in passage["text"]

    def rank_in(self, passages: list[Any]) -> int | None:
        """That of the first passage that answers it, from 1."""
        ranked = enumerate(passages, start=1)
        return next((rank for rank, passage in ranked if self.is_answered_by(passage)), None)


def file_of(passage: Any) -> str:
    return str(passage["source"]).removeprefix("knowledge/docs/")


def mrr_at_10(ranks: list[int | None]) -> float:
    return fmean(1 / rank if rank and rank <= DEPTH else 0 for rank in ranks)


def recall_at_5(ranks: list[int | None]) -> float:
    """The share of questions that are answered in the first five. Any one answer is enough."""
    return fmean(rank is not None and rank <= 5 for rank in ranks)


BY_KIND = tomllib.loads(Path(__file__).with_name("questions.toml").read_text(encoding="utf-8"))
QUESTIONS = [Question(kind, **fields) for kind, entries in BY_KIND.items() for fields in entries]
