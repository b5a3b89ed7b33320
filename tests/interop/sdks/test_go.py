"""The Go client, beyond the scenario."""

from pathlib import Path

from live import live
from toolchains import sdk_of

from host import Host
from packages import run


def test_it_passes_its_own_tests(go_project: Path) -> None:
    run("go", "test", "./...", folder=sdk_of(go_project))


def test_it_passes_those_that_need_a_host(go_project: Path, host: Host, tmp_path: Path) -> None:
    run("go", "test", "-c", "-o", tmp_path / "live", "./live", folder=go_project)
    with live(host, tmp_path) as stage:
        done = stage.run(tmp_path / "live", "-test.v", "-test.timeout=170s")
    assert done.returncode == 0, done.stdout + done.stderr
