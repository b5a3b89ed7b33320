"""Each number of docs/limits.md belongs to a case here, or to a line of `elsewhere.toml`."""

import re
import tomllib
from importlib import import_module
from pathlib import Path

from stated import LIMITS, REPOSITORY, Stated, quoted, rows

HERE = Path(__file__).parent
ELSEWHERE = tomllib.loads((HERE / "elsewhere.toml").read_text())
SOURCES = {Stated(quote): it for part in ELSEWHERE.values() for quote, it in part.items()}
HEADINGS = {"limit", "of"}
STATUS = re.compile(r"\b(413|429|431|503)\b")

for module in HERE.glob("test_*.py"):
    import_module(module.stem)


def test_each_quote_is_in_the_docs_once() -> None:
    assert [str(it) for it in quoted if len(it.places()) != 1] == []


def test_each_row_and_each_number_is_quoted() -> None:
    left = []
    for row in rows(LIMITS).keys() - HEADINGS:
        own = [it for it in quoted if (it.page, it.row) == (LIMITS, row)]
        taken = {index for it in own for place in it.places() for index in place}
        rest = "".join(" " if n in taken else letter for n, letter in enumerate(rows(LIMITS)[row]))
        if not own or re.search(r"\d", STATUS.sub("", rest)):
            left.append(f"{row}: {' '.join(rest.split())}")
    assert left == [], "add a case, or a line to elsewhere.toml"


def test_each_named_test_and_constant_is_in_its_file() -> None:
    lost = [
        it for it, (file, text) in SOURCES.items() if text not in (REPOSITORY / file).read_text()
    ]
    assert [str(it) for it in lost] == []
