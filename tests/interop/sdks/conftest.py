import os
from collections.abc import Iterator
from pathlib import Path

import pytest
import toolchains

import packages
from host import Host


@pytest.fixture(scope="session")
def host(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Host]:
    with Host(tmp_path_factory.mktemp("host")).started() as host:
        yield host


@pytest.fixture(scope="session", autouse=True)
def compiled(tmp_path_factory: pytest.TempPathFactory) -> None:
    """Shared, also with the tests that test_python.py starts, so that one host compiles."""
    os.environ.setdefault("TENON_CACHE", str(tmp_path_factory.mktemp("compiled")))


@pytest.fixture(scope="session")
def python(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return packages.install_wheel(tmp_path_factory.mktemp("python"))


@pytest.fixture(scope="session")
def node_project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return packages.install_tarball(tmp_path_factory.mktemp("typescript"))


@pytest.fixture(scope="session")
def go_project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return toolchains.go_project(tmp_path_factory.mktemp("go"))


@pytest.fixture(scope="session")
def dart_project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return toolchains.dart_project(tmp_path_factory.mktemp("dart"))
