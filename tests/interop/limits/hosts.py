"""A host for the length of a block."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from host_process import HostProcess


@dataclass
class Host:
    url: str
    token: str
    pid: int
    log: Path


@contextmanager
def serving(folder: Path, *flags: str, **settings: str) -> Iterator[Host]:
    host = HostProcess(folder, {"TENON_CACHE": os.environ["TENON_CACHE"], **settings}, *flags)
    try:
        host.start()
        assert host.process
        yield Host(host.url, host.admin_token, host.process.pid, host.log)
    finally:
        host.kill()
