"""The real host, on a data folder of its own."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from peer import TIMEOUT, L, Peer

import upstream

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


class Host:
    def __init__(
        self,
        folder: Path,
        network: Callable[[], AbstractContextManager[None]] = nullcontext,
        **environment: str,
    ) -> None:
        """It runs within `network`, and so do its models and its command line."""
        self.data, self.log, self.network = folder / "data", folder / "log", network
        self.agents: set[str] = set()
        cache = os.environ.get("TENON_CACHE", str(folder.parent / "compiled"))
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        self.environment = inherited | environment
        self.environment |= {"TENON_DATA": str(self.data), "TENON_CACHE": cache}

    @contextmanager
    def running(self, *flags: str, listen: str = "127.0.0.1:0") -> Iterator["Host"]:
        """It has the agent `helper`, whose three models are scripted."""
        command = [os.environ["TENON_BIN"], "serve", "--listen", listen, *flags]
        with ExitStack() as stack:
            log = stack.enter_context(self.log.open("a"))
            with self.network():
                url = stack.enter_context(upstream.serving(upstream.Scripted))
                serving = started(command, env=self.environment, stdout=log, stderr=log)
                self.process = stack.enter_context(serving)
            wait_until(self.is_ready, self.log.read_text)
            self.origin: str = json.loads((self.data / "host.json").read_text())["url"]
            self.address = listen.partition(":")[0], int(self.origin.rpartition(":")[2])
            self.token = (self.data / "admin.token").read_text().strip()
            self.add_model("scripted", url)
            self.add_agent("helper", url)
            yield self

    def is_ready(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        return self.run("device", "list").returncode == 0

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        with self.network():
            return subprocess.run(
                [os.environ["TENON_BIN"], *arguments],
                env=self.environment,
                capture_output=True,
                text=True,
                timeout=300,
                check=False,
            )

    def tenon(self, *arguments: str) -> str:
        """Runs the command line as the administrator. It must succeed."""
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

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
