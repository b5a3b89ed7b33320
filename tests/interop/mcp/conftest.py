"""Connects the official Python client to the host that `cargo xtask interop` started."""

import os
from collections.abc import AsyncIterator
from dataclasses import replace

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth

# The client offers no older revision, though it would accept one from a server.
MODES = {"2025-11-25": "legacy", "2026-07-28": "auto"}


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture(params=MODES)
def revision(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(params=["http", "stdio"])
def unconnected(request: pytest.FixtureRequest, revision: str) -> Client:
    if request.param == "http":
        endpoint = f"{os.environ['HOST_URL']}/v1/workspaces/default/mcp"
        client = Client(endpoint, auth=BearerAuth(os.environ["MEMBER_TOKEN"]))
    else:
        data = {"TENON_DATA": os.environ["TENON_DATA"]}
        client = Client(
            StdioServerParameters(command=os.environ["TENON_BIN"], args=["mcp"], env=data)
        )
    return replace(client, mode=MODES[revision], read_timeout_seconds=15)


@pytest.fixture
async def client(unconnected: Client, revision: str) -> AsyncIterator[Client]:
    async with unconnected as client:
        assert client.protocol_version == revision
        yield client
