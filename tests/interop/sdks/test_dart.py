"""The Dart client, beyond the scenario."""

import shutil
from pathlib import Path

import pytest
from live import live
from toolchains import sdk_of

from host import Host
from packages import run


def test_it_passes_its_own_tests(dart_project: Path) -> None:
    programs = sorted(sdk_of(dart_project).glob("test/*_test.dart"))
    assert programs
    for program in programs:
        run("dart", "run", "--enable-asserts", program, folder=sdk_of(dart_project))


@pytest.mark.parametrize("part", ["client", "peer"])
def test_it_passes_those_that_need_a_host(
    dart_project: Path, host: Host, tmp_path: Path, part: str
) -> None:
    if part == "peer" and not shutil.which("openssl"):
        pytest.skip("`openssl`, which signs for the devices, is not on PATH")
    with live(host, tmp_path) as stage:
        done = stage.run("dart", "run", dart_project / f"test/{part}_test.dart")
    assert done.returncode == 0, done.stdout + done.stderr
