"""The npm package, beyond the scenario."""

from pathlib import Path

from packages import run


def test_its_types_fit_the_runner(node_project: Path) -> None:
    run("tsc", folder=node_project)
