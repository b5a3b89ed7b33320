"""A host whose program is replaced while it runs."""

import os
import shutil
from pathlib import Path

import pytest

from host import Host


def test_it_still_makes_sandboxes(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    copy = Path(shutil.copy(os.environ["TENON_BIN"], tmp_path))
    monkeypatch.setenv("TENON_BIN", str(copy))
    with Host.running(tmp_path) as host:
        monkeypatch.undo()
        host.binary = os.environ["TENON_BIN"]
        copy.unlink()
        host.tenon("enable", "bubblewrap", "--yes")
        assert host.tenon("sandbox", "exec", "echo here") == "here\n"
