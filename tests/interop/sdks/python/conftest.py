from collections.abc import Iterator

import pytest
from tenon_client import Tenon, Workspace

from host import Host
from model import Model
from web import serving


@pytest.fixture(scope="session")
def name(host: Host) -> Iterator[str]:
    """That of a workspace with the agent `helper`."""
    with serving(Model().respond) as model_url:
        name = host.add_workspace()
        host.add_helper(name, model_url)
        yield name


@pytest.fixture(scope="session")
def token(host: Host, name: str) -> str:
    return host.add_token(name, "admin")


@pytest.fixture
def workspace(host: Host, name: str, token: str) -> Iterator[Workspace]:
    with Tenon(host.url, token) as tenon:
        yield tenon.workspace(name)
