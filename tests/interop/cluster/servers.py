"""SurrealDB, NATS and SeaweedFS on loopback, each with a password."""

import json
import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from host_process import eventually

LOOPBACK = "127.0.0.1"
BUCKET = "tenon"


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class Server:
    def __init__(self, log: Path, port: int, command: list[str]) -> None:
        self.log, self.port, self.command = log, port, command
        self.process = self.spawn()

    def spawn(self) -> subprocess.Popen[bytes]:
        with self.log.open("a") as log:
            return subprocess.Popen(self.command, stdout=log, stderr=log, cwd=self.log.parent)

    def wait(self) -> None:
        def listens() -> bool:
            assert self.process.poll() is None, self.log.read_text()
            with socket.socket() as probe:
                return probe.connect_ex((LOOPBACK, self.port)) == 0

        eventually(listens)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @contextmanager
    def down(self) -> Iterator[None]:
        self.kill()
        try:
            yield
        finally:
            self.process = self.spawn()
            self.wait()


class Servers:
    def __init__(self, folder: Path) -> None:
        database, nats, s3, *others = free_ports(10)
        surreal = [os.environ["SURREAL_BIN"], "start", f"--bind={LOOPBACK}:{database}"]
        surreal += ["--user=root", "--pass=p@ss", "--no-banner", f"surrealkv://{folder}/database"]
        self.database = Server(folder / "database.log", database, surreal)

        login = ["--user", "tenon", "--pass", "secret"]
        command = [os.environ["NATS_BIN"], "--addr", LOOPBACK, "--port", str(nats), *login]
        self.nats = Server(folder / "nats.log", nats, command)

        keys = [{"accessKey": "tenon", "secretKey": "secret"}]
        identity = {"name": "tenon", "credentials": keys, "actions": ["Admin", "Read", "Write"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ["master.port", "master.port.grpc", "volume.port", "volume.port.grpc"]
        parts += ["filer.port", "filer.port.grpc", "s3.port.grpc"]
        weed = [os.environ["WEED_BIN"], "server", f"-dir={folder}", f"-ip={LOOPBACK}"]
        weed += [f"-ip.bind={LOOPBACK}", "-master.telemetry=false", "-volume.max=0"]
        weed += ["-master.volumeSizeLimitMB=256", "-s3", f"-s3.port={s3}", "-s3.port.iceberg=0"]
        weed += ["-s3.config=s3.json", "-filer.localSocket=f.sock", "-s3.localSocket=s3.sock"]
        weed += [f"-{part}={port}" for part, port in zip(parts, others, strict=True)]
        self.s3 = Server(folder / "s3.log", s3, weed)
        self.master = f"{LOOPBACK}:{others[0]}.{others[1]}"

    @classmethod
    @contextmanager
    def running(cls, folder: Path) -> Iterator["Servers"]:
        servers = cls(folder)
        each = [servers.database, servers.nats, servers.s3]
        try:
            for server in each:
                server.wait()
            subprocess.run(
                [os.environ["WEED_BIN"], "shell", f"-master={servers.master}"],
                input=f"s3.bucket.create -name {BUCKET}\n".encode(),
                capture_output=True,
                timeout=60,
                check=True,
            )
            yield servers
        finally:
            for server in each:
                server.kill()

    def settings(self, name: str) -> dict[str, str]:
        """Those of the cluster `name`. Several share the servers."""
        return {
            "TENON_DATABASE": f"ws://root:p%40ss@{LOOPBACK}:{self.database.port}/{name}",
            "TENON_NATS": f"nats://tenon:secret@{LOOPBACK}:{self.nats.port}",
            "TENON_BLOBS": f"s3://{BUCKET}/{name}",
            "AWS_ENDPOINT": f"http://{LOOPBACK}:{self.s3.port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": "tenon",
            "AWS_SECRET_ACCESS_KEY": "secret",
        }
