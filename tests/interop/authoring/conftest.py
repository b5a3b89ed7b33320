from collections.abc import Iterator

import pytest

from author import Author
from registry import Registry, with_password


@pytest.fixture(scope="session")
def registry(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Registry]:
    with with_password(tmp_path_factory.mktemp("registry")) as running:
        yield running


@pytest.fixture(scope="session")
def component(tmp_path_factory: pytest.TempPathFactory) -> bytes:
    """The plugin `hello`, not signed."""
    author = Author(tmp_path_factory.mktemp("component"))
    author.new("hello", "rust")
    author.ok("plugin build")
    return (author.folder / "hello.wasm").read_bytes()


@pytest.fixture
def publisher(tmp_path_factory: pytest.TempPathFactory, component: bytes) -> Author:
    """Has hello.wasm."""
    author = Author(tmp_path_factory.mktemp("publisher"))
    (author.folder / "hello.wasm").write_bytes(component)
    return author
