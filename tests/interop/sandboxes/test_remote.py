"""The remote drivers, against mocks that check each request and really run the scripts.

A tenon_NAME.wasm in the folder TENON_PLUGINS is tested in place of the built-in driver.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from remote.daytona import Daytona
from remote.docker import Docker
from remote.e2b import E2B
from remote.service import KEY, Service

ONE_CASE = ("--case", "an exit code")


@pytest.fixture(params=[Docker, Daytona, E2B], ids=["docker", "daytona", "e2b"])
def service(request: pytest.FixtureRequest) -> Iterator[Service]:
    # The path of a socket has to be shorter than pytest's own are.
    with tempfile.TemporaryDirectory() as folder, request.param(Path(folder)) as mock:
        yield mock
        assert not mock.faults, mock.faults[0]


def name_of(service: Service) -> str:
    return type(service).__name__.lower()


def contract(service: Service, *flags: str, key: str = KEY) -> tuple[int, str]:
    name, folder = name_of(service), os.environ.get("TENON_PLUGINS")
    file = f"{folder}/tenon_{name}.wasm"
    driver = [file] if folder and Path(file).exists() else ["--built-in", name]
    done = subprocess.run(
        [os.environ["TENON_BIN"], "plugin", "test", *driver, *service.flags(), *flags],
        env=os.environ | {"DAYTONA_API_KEY": key, "E2B_API_KEY": key},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    return done.returncode, done.stdout + done.stderr


def has_network(service: Service) -> bool:
    order = service.orders[-1]
    if isinstance(service, Docker):
        return bool(order["HostConfig"]["NetworkMode"] != "none")
    return bool(order.get("allow_internet_access", True) and not order.get("networkBlockAll"))


def test_it_keeps_the_contract_and_leaves_no_sandbox(service: Service) -> None:
    code, said = contract(service)
    assert code == 0, said
    assert not service.machines
    assert not has_network(service)


def test_a_setting_turns_the_network_on(service: Service) -> None:
    code, said = contract(service, *ONE_CASE, "--config", "network=true")
    assert code == 0, said
    assert has_network(service)


def test_a_setting_that_is_unclear_makes_no_sandbox(service: Service) -> None:
    _, said = contract(service, *ONE_CASE, "--config", "network=off")
    assert "the setting `network` is true or false" in said
    assert not service.orders


def test_a_sandbox_that_never_gave_a_handle_is_destroyed(service: Service) -> None:
    service.loses_answers = True
    _, said = contract(service, *ONE_CASE)
    assert "answered 500: the answer is lost" in said
    assert service.orders
    assert not service.machines


@pytest.mark.parametrize("service", [Daytona, E2B], indirect=True)
def test_a_wrong_key_is_reported(service: Service) -> None:
    _, said = contract(service, *ONE_CASE, key="some-other-key")
    assert "answered 401: Invalid" in said


@pytest.mark.parametrize("service", [Docker], indirect=True)
def test_a_container_has_the_limits_of_the_settings(service: Service) -> None:
    settings = ("--config", "memory=64MiB", "--config", "processes=50", "--config", "image=alpine")
    code, said = contract(service, *ONE_CASE, *settings)
    assert code == 0, said
    limits = service.orders[0]["HostConfig"]
    assert (limits["Memory"], limits["MemorySwap"], limits["PidsLimit"]) == (64 << 20, 64 << 20, 50)
    assert limits["CapDrop"] == ["ALL"]
