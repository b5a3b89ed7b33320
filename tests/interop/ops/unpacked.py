"""The archive of `cargo xtask dist`, on a machine that has nothing else."""

import json
import os
import subprocess
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

ARCHIVE = Path(os.environ["ARCHIVE"])
# A first start compiles the built-in plugins, which takes a dev build a while.
PATIENCE = 300


def unpack(folder: Path) -> Path:
    """Gives the one folder that the archive holds."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    [root] = folder.iterdir()
    return root


class Machine:
    """A user whose PATH has only the unpacked archive."""

    def __init__(self, root: Path, home: Path, variables: Mapping[str, str] | None = None) -> None:
        home.mkdir(exist_ok=True)
        self.home = home
        self.variables = {"PATH": str(root), "HOME": str(home), **(variables or {})}
        self.variables["TENON_LISTEN"] = "127.0.0.1:0"

    def attempt(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["tenon", *words],
            cwd=self.home,
            env=self.variables,
            check=False,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def run(self, *words: str) -> str:
        ran = self.attempt(*words)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    @contextmanager
    def start(self, *words: str) -> Iterator[subprocess.Popen[str]]:
        pipe = subprocess.PIPE
        with subprocess.Popen(
            ["tenon", *words], cwd=self.home, env=self.variables, stdin=pipe, stdout=pipe, text=True
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def serve(self, *words: str) -> Iterator[str]:
        """Gives the host's own address. In the end the host has to obey SIGTERM."""
        with self.start(*(words or ["serve"]), "--json") as host:
            assert host.stdout
            data = Path(json.loads(host.stdout.readline())["data"])
            yield json.loads((data / "host.json").read_text())["url"]
            host.terminate()
            assert host.wait(PATIENCE) == 0
