"""From nothing to a signed plugin that a host pulls and runs, in each language."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

from author import Author
from registry import Registry

SOURCES = {"rust": "src/lib.rs", "python": "plugin.py", "ts": "plugin.ts"}
TUTORIALS = {"rust": "plugin-sdk.md", "python": "python.md", "ts": "typescript.md"}
TOOLCHAINS = {"rust": "`cargo`", "python": "`python3`", "ts": "`npm`"}


@pytest.mark.parametrize("language", SOURCES)
def test_the_tutorial_works_as_written(tmp_path: Path, language: str, registry: Registry) -> None:
    page = (Path(os.environ["DOCS"]) / TUTORIALS[language]).read_text()
    page = page.replace("registry.example.com/you", f"{registry.address}/{language}")
    blocks = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    commands = [shlex.split(line, comments=True) for line in "".join(blocks).splitlines()]
    author = Author(tmp_path)
    registry.log_in(author)
    printed = ""
    for program, *words in filter(None, commands):
        if program == "cd":
            author.folder /= words[0]
        elif words[:2] == ["plugin", "dev"]:
            with author.dev(*words[2:]) as terminal:
                terminal.until("Running ")
        else:
            assert program == "tenon"
            printed += author.ok("", *words)
    assert "2 cases passed" in printed

    name = author.folder.name
    with author.host("--trusted-keys", str(tmp_path / "cosign.pub")):
        author.ok(f"plugin install oci://{registry.address}/{language}/{name}")
        author.ok(f"enable {name}")
        assert author.call(f"{name}_greet", {"name": "Ada"}) == "Hello, Ada!"
        inspected = json.loads(author.ok(f"plugin inspect {name} --json"))
    assert inspected["manifest"]["config"]["greeting"]["default"] == "Hello"
    assert inspected["contracts"] == ["tenon:tool/tools@0.1.0"]

    author.append(SOURCES[language], "\n")
    assert f"older than {SOURCES[language]}" in author.fails(f"plugin push {registry.address}/x")


@pytest.mark.parametrize("language", SOURCES)
def test_dev_swaps_at_a_save_and_outlasts_a_failed_build(tmp_path: Path, language: str) -> None:
    author = Author(tmp_path)
    author.new("hi", language)
    assert TOOLCHAINS[language] in author.fails("plugin build", PATH="")
    with author.dev() as terminal:
        terminal.until("Running hi")
        assert author.call("hi_greet", {"name": "Ada"}) == "Hello, Ada!"
        terminal.until("hi_greet")
        author.edit(SOURCES[language], "}!", "}?")
        terminal.until("Running hi")
        assert author.call("hi_greet", {"name": "Ada"}) == "Hello, Ada?"

        author.append(SOURCES[language], "\n) oops\n")
        assert SOURCES[language] in terminal.until("The last good version is still running")
        author.edit("plugin.toml", "description =", "descripton =")
        assert "descripton" in terminal.until("The last good version is still running")
        assert author.call("hi_greet", {"name": "Ada"}) == "Hello, Ada?"
