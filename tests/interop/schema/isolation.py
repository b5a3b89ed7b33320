"""Keeps generated input from leading the host to anything that is not the suite's own."""

import ctypes
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CLONE_NEWUSER, CLONE_NEWNET = 0x1000_0000, 0x4000_0000
URLS = {"url", "base_url", "token_url", "authorize_url", "source", "catalog"}
SCRIPT = "console.log(1)"


def leave_the_network() -> None:
    """Moves this process, which must have one thread, to where there is only its own loopback."""
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET | (CLONE_NEWUSER if user else 0)):
        cause = os.strerror(ctypes.get_errno())
        raise OSError(f"this suite needs a network namespace of its own: {cause}")
    if user:
        maps = {"setgroups": "deny", "uid_map": f"0 {user} 1", "gid_map": f"0 {group} 1"}
        for name, text in maps.items():
            Path("/proc/self", name).write_text(text)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


@dataclass
class Pins:
    """What stands in for each URL, host, folder and command. A value of a wrong type stays."""

    mock: str
    folder: Path

    def query(self, query: dict[str, Any]) -> dict[str, Any]:
        return {name: self.url(str(it)) if name in URLS else it for name, it in query.items()}

    def body(self, body: Any) -> Any:
        # The host reads a list as a struct's fields in order, where they have no names to go by.
        return [None] if isinstance(body, list) else self.within(body)

    def url(self, given: str) -> str:
        return given if given.startswith(f"{self.mock}/") else f"{self.mock}/other"

    def within(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.within(it) for it in value]
        if not isinstance(value, dict):
            return value
        # With none, a provider asks its vendor.
        if "provider" in value and value.get("base_url") is None:
            value = {**value, "base_url": ""}
        return {name: self.field(name, it) for name, it in value.items()}

    def field(self, name: str, value: Any) -> Any:
        match name, value:
            case _, str() if name in URLS:
                return self.url(value)
            case (("hosts" | "allow_hosts"), [_, *_]):
                return [self.mock]
            case "mount", str():
                return str(self.folder)
            case "mount", {"path": _}:
                return {**value, "path": str(self.folder)}
            case (("mount" | "oauth" | "origin"), list()):
                return []
            case "commands", dict():
                return {}
            case "script", str():
                return SCRIPT
            # It would grant the hosts and commands that a plugin asks for.
            case "grant_requests", True:
                return False
        return self.within(value)
