"""Linux's network namespaces. They have no names, so none can outlive the suite."""

import ctypes
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CLONE_NEWNET = 0x4000_0000
CURRENT = Path("/proc/thread-self/ns/net")


def call_libc(function: str, *arguments: int) -> None:
    """Python has `os.unshare` and `os.setns` only from 3.12."""
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


@contextmanager
def moved_by(function: str, *arguments: int) -> Iterator[None]:
    with CURRENT.open() as home:
        call_libc(function, *arguments, CLONE_NEWNET)
        try:
            yield
        finally:
            call_libc("setns", home.fileno(), CLONE_NEWNET)


class Namespace:
    def __init__(self) -> None:
        with moved_by("unshare"):
            self.descriptor = os.open(CURRENT, os.O_RDONLY)
        self.ip("link set lo up")

    @contextmanager
    def entered(self) -> Iterator[None]:
        """For this thread. The sockets, threads and processes that it makes stay inside."""
        with moved_by("setns", self.descriptor):
            yield

    def ip(self, command: str) -> None:
        with self.entered():
            subprocess.run(["ip", *command.split()], check=True)

    def join(self, address: str, other: "Namespace", other_address: str) -> None:
        """By a cable, which gives each a route to the other's address and to nothing more."""
        cable = f"v{self.descriptor}-{other.descriptor}"
        there = f"/proc/{os.getpid()}/fd/{other.descriptor}"
        self.ip(f"link add {cable} type veth peer name {cable} netns {there}")
        for end, own, far in (self, address, other_address), (other, other_address, address):
            end.ip(f"address add {own} peer {far} dev {cable}")
            end.ip(f"link set {cable} up")

    def close(self) -> None:
        os.close(self.descriptor)
