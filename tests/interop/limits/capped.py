"""A host under a cap on its memory.

RLIMIT_DATA counts every private, writable mapping, touched or not, and the instance pool maps some
20 GB of those at the start. A cap from the start would turn the pool off. So it is set once the
host is ready, above what is mapped by then. The peak resident set covers what that leaves out.
"""

import re
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clock import Clock

from client import Client
from hosts import Host, serving
from stated import GIB, KIB

CAP = 2 * GIB


def memory_of(host: Host, kind: str) -> int:
    status = Path(f"/proc/{host.pid}/status").read_text()
    found = re.search(rf"^{kind}:\s*(\d+) kB", status, re.MULTILINE)
    assert found, f"the host has died: {host.log.read_text()[-2000:]}"
    return int(found[1]) * KIB


@contextmanager
def capped(
    folder: Path, *flags: str, cap: int = CAP, clock: Clock | None = None, **settings: str
) -> Iterator[Client]:
    """Gives the administrator's client, in the workspace `default`."""
    with serving(folder, *flags, **(clock.settings if clock else {}), **settings) as host:
        most = memory_of(host, "VmData") + cap
        resource.prlimit(host.pid, resource.RLIMIT_DATA, (most, most))
        yield Client(host, host.token)
        assert memory_of(host, "VmHWM") < cap
