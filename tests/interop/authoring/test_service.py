"""A service from the template, and the one of the tutorial."""

import json
import os
import re
import shlex
from pathlib import Path

from author import Author


def test_a_new_service_passes_its_cases(tmp_path: Path) -> None:
    author = Author(tmp_path)
    assert "--lang rust" in author.fails("plugin new notes --lang python --kind service")
    author.ok("plugin new notes --lang rust --kind service")
    assert "2 cases passed" in author.ok("plugin test notes")


def apply(author: Author, path: str, diff: str) -> None:
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(it[1:] for it in lines if it[0] != other) for other in "+-")
        author.edit(path, old, new)


def test_the_tutorial_works_as_written(tmp_path: Path) -> None:
    page = (Path(os.environ["DOCS"]) / "service-tutorial.md").read_text()
    author, printed, checked = Author(tmp_path), "", 0
    with author.host():
        for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
            heading, _, rest = block.partition("\n")
            if language == "sh":
                for program, *words in map(shlex.split, block.splitlines()):
                    if program == "cd":
                        author.folder /= words[0]
                    else:
                        printed = author.ok("", *words)
            elif language == "json":
                assert json.loads(printed) == json.loads(block)
                checked += 1
            elif language == "diff":
                apply(author, heading.split()[1], rest)
            else:
                (author.folder / heading.split()[1]).write_text(block)
        assert checked == 2

        again = 'service call polls vote {"poll":"lunch","choice":"soup"}'
        assert "you have voted already" in author.fails(again)
        author.ok('service call polls open {"poll":"now","choices":["yes"],"seconds":0}')
        with author.interrupted("service", "events", "polls", "--after", "0") as terminal:
            terminal.until("closed")
        assert author.call("polls_result", {"poll": "now"})["is_open"] is False
