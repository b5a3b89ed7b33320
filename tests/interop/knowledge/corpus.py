"""Fastify's documentation, as its npm package ships it."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

Headings = tuple[str, ...]

# A citation has no more of one.
LONGEST_HEADING = 200


def folder() -> Path:
    """Found as Node.js finds a package: in the folders above this one."""
    for above in Path(__file__).parents:
        if (docs := above / "node_modules/fastify/docs").is_dir():
            return docs
    raise FileNotFoundError("the packages of package.json are not installed")


def files() -> list[str]:
    return sorted(str(file.relative_to(folder())) for file in folder().rglob("*.md"))


@cache
def sections(file: str) -> dict[Headings, str]:
    """The text directly under each heading, and a long one itself. The service parses otherwise."""
    found: dict[Headings, str] = defaultdict(str)
    above: dict[int, str] = {}
    is_code = False
    for line in (folder() / file).read_text(encoding="utf-8").splitlines(keepends=True):
        is_code ^= line.lstrip().startswith("```")
        if not is_code and (heading := re.match(r"(#{1,6}) +(.*)", line)):
            level = len(heading[1])
            above = {higher: words for higher, words in above.items() if higher < level}
            above[level] = without_markup(heading[2])[:LONGEST_HEADING].strip()
            if len(heading[2].encode()) < LONGEST_HEADING:
                continue
        found[tuple(above.values())] += line
    return dict(found)


def without_markup(heading: str) -> str:
    words = re.sub(r"\[([^]]*)\](\([^)]*\)|\[[^]]+\])", r"\1", heading)
    return re.sub(r"`|\*\*|\\", "", words).strip()
