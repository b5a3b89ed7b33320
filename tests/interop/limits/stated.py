"""Limits as the docs state them.

A quote is `ROW | WORDS`, or `PAGE.md | ROW | WORDS` outside limits.md. ROW is the first cell of a
table's row, and WORDS are in the rest of it. The ROW `text` is all outside the tables. A test takes
its number from there, so it fails when the docs and the code differ.
"""

import os
import re
from functools import cache
from pathlib import Path

KIB, MIB, GIB, TIB = 1 << 10, 1 << 20, 1 << 30, 1 << 40
UNITS = {"KiB": KIB, "MiB": MIB, "GiB": GIB, "s": 1, "min": 60, "minutes": 60}
UNITS |= {"h": 3600, "idle hours": 3600, "days": 24 * 3600, "years": 366 * 24 * 3600}
QUANTITY = re.compile(rf"(\d+(?:,\d{{3}})*)(?: ({'|'.join(UNITS)})\b)?")
REPOSITORY = Path(os.environ["REPOSITORY"])
LIMITS, TEXT = "limits.md", "text"

quoted: list["Stated"] = []
"""All that the modules which have been imported quote."""


@cache
def rows(page: str) -> dict[str, str]:
    lines = (REPOSITORY / "docs" / page).read_text().splitlines()
    cells = (line[2:].partition(" | ") for line in lines if line.startswith("| "))
    found = {TEXT: " ".join(line for line in lines if not line.startswith("|"))}
    for row, _, rest in cells:
        found[row] = found.get(row, "") + rest
    return found


class Stated:
    def __init__(self, quote: str) -> None:
        *page, self.row, self.words = quote.split(" | ")
        self.page = page[0] if page else LIMITS
        quoted.append(self)

    def __str__(self) -> str:
        return f"{self.row}: {self.words}"

    @property
    def number(self) -> int:
        """The first in its words, in bytes or seconds if it has a unit."""
        digits, unit = self._quantity().groups()
        return int(digits.replace(",", "")) * UNITS.get(unit, 1)

    @property
    def spelling(self) -> str:
        """That number, as an error gives it."""
        return self._quantity()[0].replace(",", "")

    def places(self) -> list[range]:
        """Where its row has its words."""
        pattern = rf"(?<![\d,]){re.escape(self.words)}(?!,?\d)"
        return [range(*it.span()) for it in re.finditer(pattern, rows(self.page)[self.row])]

    def _quantity(self) -> re.Match[str]:
        found = QUANTITY.search(self.words)
        assert found, self
        return found
