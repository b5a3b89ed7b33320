"""Builds each guest with its language's stock toolchain, once, and installs it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from host import Plugin


@pytest.fixture(scope="session")
def wit(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The guests' worlds, with the contracts that they name."""
    folder = tmp_path_factory.mktemp("guests") / "wit"
    shutil.copytree("wit", folder)
    for package in ["tool", "wasi-config"]:
        shutil.copytree(Path(os.environ["CONTRACTS"], package), folder / "deps" / package)
    return folder


def from_python(wit: Path, module: str, world: str) -> Plugin:
    component = wit.parent / f"python-{module}.wasm"
    target = ["componentize-py", "--wit-path", str(wit), "--world", world]
    source = ["componentize", "--python-path", "python", module]
    subprocess.run([*target, *source, "--output", component], check=True)
    return Plugin.install(component)


def from_javascript(wit: Path, world: str) -> Plugin:
    component = wit.parent / f"javascript-{world}.wasm"
    source = ["jco", "componentize", f"javascript/{world}.ts"]
    subprocess.run([*source, "--wit", wit, "--world-name", world, "--out", component], check=True)
    return Plugin.install(component)


@pytest.fixture(scope="session")
def python(wit: Path) -> Plugin:
    return from_python(wit, "plain", "plain-with-system")


@pytest.fixture(scope="session")
def javascript(wit: Path) -> Plugin:
    return from_javascript(wit, "plain")


@pytest.fixture(scope="session", params=["python", "javascript"])
def plain(request: pytest.FixtureRequest) -> Plugin:
    plugin: Plugin = request.getfixturevalue(request.param)
    return plugin


@pytest.fixture(scope="session", params=["python", "javascript"])
def described(request: pytest.FixtureRequest, wit: Path) -> Plugin:
    if request.param == "python":
        return from_python(wit, "described", "described")
    return from_javascript(wit, "described")
