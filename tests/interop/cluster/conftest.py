import os
from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("host_process", "load", "nodes")

from nodes import Node, node_of, running  # noqa: E402
from outside import Outside  # noqa: E402
from servers import Servers  # noqa: E402


@pytest.fixture(scope="session")
def servers(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Servers]:
    with Servers.running(tmp_path_factory.mktemp("servers")) as servers:
        yield servers


@pytest.fixture(scope="session")
def outside() -> Iterator[Outside]:
    with Outside().serving() as outside:
        yield outside


@pytest.fixture(scope="session")
def nodes(
    servers: Servers, outside: Outside, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[list[Node]]:
    """Three, with the service `ledger`, the tool `books_add`, and the agent `clerk`."""
    folder = tmp_path_factory.mktemp("nodes")
    a, b, c = nodes = [node_of(servers, "main", folder / it, folder / "shared") for it in "abc"]
    with running(*nodes):
        a.tenon("plugin install", os.environ["LEDGER_WASM"])
        b.tenon("enable ledger")
        spec = f"spec=http://{outside.address}/spec"
        c.tenon(f"enable openapi --as books --config {spec} --allow-host {outside.address}")
        model = f"--provider openai --model scripted --base-url http://{outside.address}/v1"
        a.tenon(f"model add scripted {model}")
        agent = {"name": "clerk", "model": "scripted", "tools": ["books_add"], "titles": False}
        b.ask("POST", "agents", agent)
        yield nodes
