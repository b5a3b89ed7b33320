"""All that one runner meets: a workspace, a model and a proxy."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from host import Host
from model import Model
from proxy import Proxy
from web import serving


@dataclass
class Runnable:
    variables: dict[str, str]

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        environment = {**os.environ, **self.variables, "NO_PROXY": "127.0.0.1"}
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=180, check=False
        )


@dataclass
class Stage(Runnable):
    proxy: Proxy


@contextmanager
def staged(host: Host, workspace: str) -> Iterator[Stage]:
    proxy = Proxy(host.url)
    with serving(proxy.respond) as url, serving(Model(proxy.wait_for_delta).respond) as model_url:
        host.add_helper(workspace, model_url)
        variables = {
            "TENON_URL": url,
            "TENON_WORKSPACE": workspace,
            "TENON_TOKEN": host.add_token(workspace, "member"),
            "TENON_ADMIN_TOKEN": host.add_token(workspace, "admin"),
        }
        yield Stage(variables, proxy)
        host.tenon("agent", "delete", "helper", "--yes", "-w", workspace)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        TemporaryDirectory() as folder,
        Host(Path(folder)).started() as host,
        staged(host, host.add_workspace()) as stage,
    ):
        print("export", *(f"{name}={value}" for name, value in stage.variables.items()), flush=True)
        signal.pause()
