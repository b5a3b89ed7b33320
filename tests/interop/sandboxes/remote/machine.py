"""What a mock gives for a container or a virtual machine: a bwrap with no network."""

import json
import os
import selectors
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

LAYOUT = """--unshare-all --die-with-parent --new-session --cap-drop ALL --proc /proc --dev /dev
--ro-bind /usr /usr --ro-bind-try /bin /bin --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64
--ro-bind-try /etc/alternatives /etc/alternatives --ro-bind-try /etc/hosts /etc/hosts
--clearenv --setenv HOME /home/user --setenv PATH /usr/bin:/bin --chdir /"""


class Process:
    def __init__(self, requests: socket.socket, words: list[str], *, has_input: bool) -> None:
        (reply, replied), (stdin, feed), (out, stdout), (err, stderr) = (os.pipe() for _ in "1234")
        theirs = [replied, stdin, stdout, stderr]
        socket.send_fds(requests, [json.dumps(words).encode()], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        self._reply, self._streams = reply, {out: 1, err: 2}
        self._input = os.fdopen(feed, "wb")
        if not has_input:
            self._input.close()

    def write(self, data: bytes) -> None:
        with suppress(BrokenPipeError, ValueError):
            self._input.write(data)
            self._input.flush()

    def output(self) -> Iterator[tuple[int, bytes]]:
        """Each piece with the number of its stream, until no process holds either open."""
        with selectors.DefaultSelector() as selector:
            for descriptor, number in self._streams.items():
                selector.register(descriptor, selectors.EVENT_READ, number)
            try:
                while selector.get_map():
                    for key, _ in selector.select():
                        if piece := os.read(key.fd, 1 << 16):
                            yield key.data, piece
                        else:
                            selector.unregister(key.fd)
            finally:
                for descriptor in self._streams:
                    os.close(descriptor)

    def wait(self) -> int:
        with os.fdopen(self._reply, "rb") as reply:
            code = int(reply.read() or -9)
        with suppress(BrokenPipeError):
            self._input.close()
        return code


class Machine:
    """Its files outlive a stop, and its processes do not."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.is_paused = False
        self._running: tuple[socket.socket, subprocess.Popen[bytes]] | None = None

    @property
    def is_running(self) -> bool:
        return self._running is not None

    def start(self) -> None:
        words = ["bwrap", *LAYOUT.split(), "--ro-bind", sys.base_prefix, sys.base_prefix]
        for kept in ("tmp", "home/user", "workspace"):
            (self.folder / kept).mkdir(parents=True, exist_ok=True)
            words += ["--bind", str(self.folder / kept), f"/{kept}"]
        words += ["--ro-bind", str(Path(__file__).with_name("agent.py")), "/agent.py"]
        words += [str(Path(sys.executable).resolve()), "-IS", "/agent.py"]
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._running = ours, subprocess.Popen(words, stdin=theirs.fileno())

    def spawn(self, words: list[str], *, has_input: bool = False) -> Process:
        assert self._running, "it is stopped"
        return Process(self._running[0], words, has_input=has_input)

    def stop(self) -> None:
        if self._running:
            (requests, bwrap), self._running = self._running, None
            requests.close()
            bwrap.wait()
