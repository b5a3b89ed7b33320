"""For a sandbox driver whose scripts run within its own instance: `place = "wasm"`.

With `[driver]` in plugin.toml, plugin.py has no tools. It defines `run(job: Job) -> int`, which
gives the exit code. Of the host, it can use `tools` and its folder.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    script: str
    arguments: list[str]
    environment: dict[str, str]
    # Relative to /workspace.
    folder: str | None
    input: bytes
    # Each waits while a reader is behind.
    stdout: Callable[[bytes], None]
    stderr: Callable[[bytes], None]
