"""The real git and npm in a bubblewrap sandbox, whose only way out is the host's proxy."""

import json
import subprocess
import threading
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from host import Host

# On loopback, but not an address that a sandbox takes for its own.
ADDRESS = "127.0.0.2"
PUBLISH = """
mkdir package && cd package
echo '{"name": "answer", "version": "1.0.0"}' >package.json
echo 'module.exports = 42' >index.js
tar czf ../answer.tgz -C .. package
git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm First
git clone -q --bare . ../answer.git && git -C ../answer.git update-server-info
"""


@pytest.fixture
def server(tmp_path: Path) -> Iterator[str]:
    """The address of a repository and a registry, which have the same package."""
    subprocess.run(["sh", "-ec", PUBLISH], cwd=tmp_path, check=True)
    handler = partial(SimpleHTTPRequestHandler, directory=str(tmp_path))
    with ThreadingHTTPServer((ADDRESS, 0), handler) as files:
        address = f"{ADDRESS}:{files.server_port}"
        dist = {"tarball": f"http://{address}/answer.tgz"}
        versions = {"1.0.0": {"name": "answer", "version": "1.0.0", "dist": dist}}
        (tmp_path / "answer").write_text(json.dumps({"name": "answer", "versions": versions}))
        threading.Thread(target=files.serve_forever, args=(0.05,)).start()
        yield address
        files.shutdown()


@pytest.mark.parametrize(
    "fetch",
    [
        "git clone -q http://{}/answer.git node_modules/answer",
        "npm install --prefix . --no-audit --no-update-notifier --registry http://{} answer >&2",
    ],
    ids=["git", "npm"],
)
def test_it_works_once_its_host_is_granted(host: Host, server: str, fetch: str) -> None:
    host.tenon("enable", "bubblewrap", "--yes")
    host.tenon("enable", "shell", "--yes")
    command = f"cd $(mktemp -d) && {fetch.format(server)} && cat node_modules/answer/index.js"
    denied = host.call("shell_run", command=command)
    assert denied["exit_code"] != 0
    assert f"--allow-host {server}" in denied["stderr"]

    host.tenon("enable", "bubblewrap", "--allow-host", server)
    granted = host.call("shell_run", command=command)
    assert granted["stdout"] == "module.exports = 42\n", granted["stderr"]
