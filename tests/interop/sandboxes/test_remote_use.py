"""What the contract suite leaves out: large and oddly named files, daemons, and previews."""

import hashlib
import random
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest
from remote.daytona import Daytona
from remote.docker import Docker
from remote.e2b import E2B
from remote.service import KEY

from host import Host, direct
from host_process import eventually


@dataclass
class Driver:
    host: Host
    name: str

    def lease(self) -> str:
        lease = self.host.ask("POST", "/sandboxes", {"drivers": [self.name]})
        return f"/sandboxes/{lease['id']}"

    def run(self, script: str, **more: Any) -> str:
        done = self.host.ask("POST", f"{self.lease()}/exec", {"script": script, **more})
        assert (done["exit_code"], done["stderr"]) == (0, "")
        return str(done["stdout"])

    def release(self) -> None:
        self.host.ask("DELETE", self.lease())


@pytest.fixture(scope="module", params=[Docker, Daytona, E2B], ids=["docker", "daytona", "e2b"])
def driver(request: pytest.FixtureRequest, host: Host) -> Iterator[Driver]:
    name = request.param.__name__.lower()
    with tempfile.TemporaryDirectory() as folder, request.param(Path(folder)) as mock:
        if name != "docker":
            secret, address = f"{name.upper()}_API_KEY", urlsplit(mock.url).netloc
            host.tenon("secret", "set", secret, "--host", address, stdin=KEY)
        host.tenon("enable", name, "--yes", *mock.flags())
        driver = Driver(host, name)
        yield driver
        driver.release()
        assert not mock.faults, mock.faults[0]


def test_files_come_back_in_the_next_sandbox_as_they_were(driver: Driver) -> None:
    odd = ["-f", "a  ./b", "back\\slash", "new\nline", "it's é"]
    make = """for name; do mkdir -p "./$(dirname "./$name")"; echo "$name" >"./$name"; done
        head -c 1200000 /dev/urandom >large; : >empty; echo : >program; chmod +x program
        mkdir node_modules; : >node_modules/own"""
    show = "find . -type f -exec sha256sum {} + -perm -100 -print | sort"
    driver.run(make, arguments=odd)
    before = driver.run(f"rm -r node_modules; {show}")
    driver.release()
    assert driver.run(show) == before
    driver.run("find . -mindepth 1 -delete")


def test_a_file_can_take_the_place_of_a_folder(driver: Driver, host: Host) -> None:
    driver.run("mkdir -p out/inner && echo old >out/inner/file")
    driver.run("rm -r out && echo 7 >out")
    assert host.ask("GET", "/files/out") == 7
    driver.run("rm out")


def test_a_script_runs_in_bash(driver: Driver) -> None:
    assert driver.run("[[ a == a ]] && echo yes") == "yes\n"


def test_a_file_that_is_too_large_is_left_out_with_a_remark(driver: Driver) -> None:
    script = {"script": "head -c 17000000 /dev/zero >huge"}
    done = driver.host.ask("POST", f"{driver.lease()}/exec", script)
    assert "`huge` is not synced" in done["stderr"]
    driver.run("rm huge")


@pytest.mark.parametrize("driver", [Docker], ids=["docker"], indirect=True)
def test_a_folder_with_a_file_too_many_is_not_synced(driver: Driver) -> None:
    script = {"script": "mkdir many && cd many && seq 10001 | xargs touch"}
    done = driver.host.ask("POST", f"{driver.lease()}/exec", script)
    assert "more than 10000 files" in str(done)
    driver.run("rm -r many")


def test_a_script_that_quoting_makes_longer_still_runs(driver: Driver) -> None:
    assert driver.run("echo done" + "''" * 50_000) == "done\n"


def test_long_output_keeps_its_order(driver: Driver) -> None:
    lines = "for line in $(seq 20000); do echo $line; done"
    assert driver.run(lines) == "".join(f"{line + 1}\n" for line in range(20000))


def test_a_child_that_holds_the_output_does_not_hold_up_the_job(driver: Driver) -> None:
    assert driver.run("sleep 600 & echo done", timeout_ms=20_000) == "done\n"


ECHO = """
import hashlib, http.server
class Echo(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(hashlib.sha256(body).digest())
server = http.server.HTTPServer(("127.0.0.1", 8000), Echo)
print("ready", flush=True)
server.serve_forever()
"""


def test_a_daemon_outlives_its_job_and_has_a_preview(driver: Driver) -> None:
    start = '"$1" -c "$2" >/tmp/log 2>&1 & until [ -s /tmp/log ]; do sleep 0.05; done'
    driver.run(start, arguments=[str(Path(sys.executable).resolve()), ECHO])
    link = driver.host.ask("POST", f"{driver.lease()}/previews", {"port": 8000})["url"]
    link, body = urlsplit(link), random.randbytes(300_000)
    request = urllib.request.Request(f"http://127.0.0.1:{link.port}/", body, {"Host": link.netloc})
    with direct.open(request, timeout=60) as reply:
        assert reply.read() == hashlib.sha256(body).digest()
    eventually(lambda: driver.run("ls -d /tmp/.tenon-job-*/joined 2>/dev/null; :") == "")
