"""The real host, on a data folder of its own."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from peer import TIMEOUT, L, Peer

import upstream
from host_process import ANY_PORT, HostProcess, cache_setting

# From an origin to a link.
Dial = Callable[[str], AbstractContextManager[L]]


def wait_until(condition: Callable[[], object], explain: Callable[[], object] = str) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.1)


@contextmanager
def started(command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Host(HostProcess):
    def __init__(
        self,
        folder: Path,
        network: Callable[[], AbstractContextManager[None]] = nullcontext,
        **environment: str,
    ) -> None:
        """It runs within `network`, and so do its models and its command line."""
        super().__init__(folder, environment | cache_setting(folder.parent))
        self.network = network
        self.agents: set[str] = set()

    @contextmanager
    def running(self, *flags: str, listen: str = ANY_PORT) -> Iterator["Host"]:
        """It has the agent `helper`, whose three models are scripted."""
        self.address, self.flags = listen, flags
        with ExitStack() as stack:
            with self.network():
                url = stack.enter_context(upstream.serving(upstream.Scripted))
                stack.enter_context(self.started())
            # Where peers dial, which may become an edge.
            self.origin = self.url
            self.socket_address = listen.partition(":")[0], int(self.url.rpartition(":")[2])
            self.token = self.admin_token
            self.add_model("scripted", url)
            self.add_agent("helper", url)
            yield self

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        with self.network():
            return super().run(*arguments, stdin=stdin)

    def tenon(self, *arguments: str, stdin: str = "") -> str:
        return super().tenon(*arguments, stdin=stdin).strip()

    def add_model(self, name: str, url: str) -> None:
        self.tenon("model", "add", name, "--provider=openai", "--model", name, "--base-url", url)

    def add_agent(self, name: str, speech_url: str, *flags: str) -> None:
        """Unless it is there. It hears and speaks by the models at that URL."""
        if name in self.agents:
            return
        self.agents.add(name)
        self.add_model(speech := f"speech-of-{name}", speech_url)
        voice = f"--transcriber={speech}", f"--speaker={speech}", "--language=en"
        self.tenon("agent", "create", name, "--model=scripted", "--no-titles", *voice, *flags)

    @contextmanager
    def connection(self, dial: Dial[L]) -> Iterator[Peer[L]]:
        with dial(self.origin) as link:
            yield Peer(link)

    @contextmanager
    def device(self, dial: Dial[L], agent: str = "helper", **hello: Any) -> Iterator[Peer[L]]:
        """A new one of the administrator's, which has joined by a registration token."""
        token = self.tenon("device", "token", "create", f"--agent={agent}", "--owner=administrator")
        with self.connection(dial) as peer:
            peer.hello(Ed25519PrivateKey.generate(), registration=token, **hello)
            peer.event("welcome")
            yield peer

    @contextmanager
    def page(self, dial: Dial[L], **hello: Any) -> Iterator[Peer[L]]:
        """The administrator's."""
        with self.connection(dial) as peer:
            peer.event("challenge")
            peer.emit("hello", token=self.token, **hello)
            peer.event("welcome")
            yield peer
