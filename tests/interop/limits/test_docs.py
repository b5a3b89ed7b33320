"""Each number in the docs' tables of limits belongs to a case here, or to a line of a list."""

import re
import tomllib
from importlib import import_module
from pathlib import Path

from stated import LIMITS, REPOSITORY, TEXT, Stated, quoted, rows

HERE = Path(__file__).parent
ELSEWHERE = tomllib.loads((HERE / "elsewhere.toml").read_text())
SOURCES = {Stated(quote): it for part in ELSEWHERE.values() for quote, it in part.items()}
HEADINGS = {"limit", "of", TEXT}
STATUS = re.compile(r"\b(413|429|431|503)\b|; 400;")
TABLE = re.compile(r"^\| (?:limit|of \| (?:limit|at most)) \|.*\n.*\n((?:\|.*\n)+)", re.MULTILINE)

for page, parts in tomllib.loads((HERE / "pages.toml").read_text()).items():
    for quote in parts.pop("untested", []):
        Stated(f"{page}.md | {quote}")
    SOURCES |= {Stated(f"{page}.md | {quote}"): it for quote, it in parts.items()}

for module in HERE.glob("test_*.py"):
    import_module(module.stem)


def unquoted(page: str, row: str) -> str:
    own = [it for it in quoted if (it.page, it.row) == (page, row)]
    taken = {index for it in own for place in it.places() for index in place}
    rest = "".join(" " if n in taken else letter for n, letter in enumerate(rows(page)[row]))
    return " ".join(rest.split())


def has_number(text: str) -> bool:
    return bool(re.search(r"\d", STATUS.sub("", text)))


def test_each_quote_is_in_the_docs_once() -> None:
    assert [str(it) for it in quoted if len(it.places()) != 1] == []


def test_each_row_and_each_number_is_quoted() -> None:
    known = {it.row for it in quoted if it.page == LIMITS}
    rests = {row: unquoted(LIMITS, row) for row in rows(LIMITS).keys() - HEADINGS}
    left = [f"{row}: {rest}" for row, rest in rests.items() if row not in known or has_number(rest)]
    assert left == [], "add a case, or a line to elsewhere.toml"


def test_each_number_in_another_pages_table_of_limits_is_quoted() -> None:
    left = [
        f"{page.name} | {row} | {rest}"
        for page in (REPOSITORY / "docs").glob("*.md")
        for table in TABLE.findall(page.read_text())
        for row in re.findall(r"^\| (.*?) \|", table, re.MULTILINE)
        if has_number(rest := unquoted(page.name, row))
    ]
    assert not left, "\n".join(["add a case, or a line to pages.toml", *left])


def test_each_named_test_and_constant_is_in_its_file() -> None:
    lost = [
        it for it, (file, text) in SOURCES.items() if text not in (REPOSITORY / file).read_text()
    ]
    assert [str(it) for it in lost] == []
