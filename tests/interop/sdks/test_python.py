"""The wheel, beyond the scenario."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from packages import SUITE, install_wheel, pip_install, run


@pytest.fixture(scope="module")
def with_pytest(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Apart from the runners' environment, where pytest could hide a missing dependency."""
    python = install_wheel(tmp_path_factory.mktemp("python-tests"))
    pip_install(python, "pytest")
    return python


def test_its_types_fit_the_runners_and_tests(with_pytest: Path, tmp_path: Path) -> None:
    mypy = [sys.executable, "-m", "mypy", f"--cache-dir={tmp_path}"]
    run(*mypy, f"--python-executable={with_pytest}", "python", folder=SUITE)


def test_it_passes_its_own_tests(with_pytest: Path, tmp_path: Path) -> None:
    tests = shutil.copytree(Path(os.environ["SDKS"], "python/tests"), tmp_path / "tests")
    run(with_pytest, "-m", "pytest", folder=tests)


def test_it_passes_those_that_need_a_host(with_pytest: Path, tmp_path: Path) -> None:
    run(with_pytest, "-m", "pytest", f"--basetemp={tmp_path}", "python", folder=SUITE)
