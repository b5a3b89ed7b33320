"""The questions fit the corpus. This takes no host."""

import corpus
from questions import QUESTIONS


def exists(place: str, quote: str) -> bool:
    file, _, heading = place.partition(" > ")
    sections = corpus.sections(file).items()
    return any(
        path[-1:] == (heading,) and text.strip() and quote in text for path, text in sections
    )


def test_there_are_fifty_questions() -> None:
    assert len({it.text for it in QUESTIONS if it.answers}) == len(QUESTIONS) == 50


def test_each_label_names_a_place_in_the_corpus() -> None:
    labels = [(place, question.quote) for question in QUESTIONS for place in question.answers]
    assert [label for label in labels if not exists(*label)] == []
