"""Splits a docstring in Google's style into a description and those of its parameters."""

import inspect
import re
import textwrap

_SECTION = re.compile(r"^(?:Args|Arguments|Attributes):[ \t]*\n((?:[ \t]+.*\n|\n)*)", re.MULTILINE)
_ENTRY = re.compile(r"^(\w+)(?: *\(.*?\))?:(.*\n(?:[ \t]+.*\n|\n)*)", re.MULTILINE)


def parse(docstring: str | None) -> tuple[str, dict[str, str]]:
    text = inspect.cleandoc(docstring or "") + "\n"
    entries = {
        name: " ".join(description.split())
        for section in _SECTION.findall(text)
        for name, description in _ENTRY.findall(textwrap.dedent(section))
    }
    return _SECTION.sub("", text).strip(), entries
