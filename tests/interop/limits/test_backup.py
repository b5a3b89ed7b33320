"""The limit of docs/backup.md on a path."""

import tarfile
from contextlib import chdir
from pathlib import Path

from host_process import HostProcess, cache_setting
from stated import Stated

PATH = Stated("backup.md | text | 4,000 bytes")


def test_a_path_too_long_is_left_out_with_a_warning(tmp_path: Path) -> None:
    with HostProcess(tmp_path, cache_setting(tmp_path)).started() as host:
        host.tenon("call", "files_write", '{"path": "first", "content": ""}')
        # The system takes no path much longer, so it cannot be given whole.
        with chdir(host.data):
            [first] = Path().rglob("first")
            folder = first.parent.joinpath(*["x" * 199] * (PATH.number // 200 - 1))
            folder.mkdir(parents=True)
            within, past = (f"{folder}/".ljust(PATH.number + more, "y") for more in [0, 1])
            for path in [within, past]:
                Path(path).touch()
        done = host.run("backup", str(archive := tmp_path / "backup.tar.gz"))
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("its path is too long") == 1
    with tarfile.open(archive) as entries:
        assert {within, past}.intersection(entries.getnames()) == {within}
