"""Kubernetes' own API server on loopback. It checks and stores objects, and no node runs them."""

import json
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from host_process import eventually
from programs import alone_in, free_port, running

TOKEN = "token-of-the-test"


@dataclass
class ApiServer:
    url: str
    folder: Path

    def ask(self, path: str, body: Any = None) -> Any:
        tls = ssl.create_default_context(cafile=self.folder / "apiserver.crt")
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        request = Request(self.url + path, body and json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({}), HTTPSHandler(context=tls)).open(request) as reply:
            return json.load(reply)

    def is_ready(self) -> bool:
        try:
            return bool(self.ask("/api/v1/namespaces/default"))
        except OSError:
            return False

    def helm(self, *words: str) -> subprocess.CompletedProcess[str]:
        """It reads none of the user's own settings, so it can reach no other cluster."""
        flags = [f"--kube-apiserver={self.url}", f"--kube-token={TOKEN}"]
        flags += [f"--kube-ca-file={self.folder}/apiserver.crt"]
        return subprocess.run(
            ["helm", *words, *flags],
            env=alone_in(self.folder),
            check=False,
            capture_output=True,
            text=True,
        )


@contextmanager
def api_server(folder: Path) -> Iterator[ApiServer]:
    store, peers, port = f"http://127.0.0.1:{free_port()}", free_port(), free_port()
    (folder / "tokens.csv").write_text(f"{TOKEN},test,test,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "accounts.key", "2048"], check=True)
    etcd = [f"--listen-client-urls={store}", f"--advertise-client-urls={store}"]
    etcd += [f"--listen-peer-urls=http://127.0.0.1:{peers}"]
    flags = [
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        "--cert-dir=.",
        "--token-auth-file=tokens.csv",
        "--service-account-issuer=https://localhost",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
        "--service-cluster-ip-range=10.0.0.0/24",
        # No controller is there to make the accounts.
        "--disable-admission-plugins=ServiceAccount",
    ]
    server = ApiServer(f"https://127.0.0.1:{port}", folder)
    with running(folder, "etcd", *etcd), running(folder, "kube-apiserver", *flags) as process:
        eventually(lambda: process.poll() is not None or server.is_ready())
        assert process.poll() is None, (folder / "kube-apiserver.log").read_text()
        yield server
