"""What the driver needs of Docker's Engine API. Only a part is checked against its schema."""

import secrets
import socketserver
import struct
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from remote.machine import Machine, Process
from remote.service import Operation, RefusalError, Request, Service

FLAG = {"true", "false", "1", "0"}
HOST_CONFIG = {
    "Init": bool,
    "NetworkMode": str,
    "Memory": int,
    "MemorySwap": int,
    "PidsLimit": int,
    "Ulimits": [{"Name": str, "Soft": int, "Hard": int}],
    "CapAdd": [str],
    "CapDrop": [str],
    "SecurityOpt": [str],
}
CONTAINER = {
    "Image!": str,
    "Labels": {str: str},
    "Entrypoint": [str],
    "User": str,
    "HostConfig": HOST_CONFIG,
}
EXEC = {"Cmd!": [str], "AttachStdin": bool, "AttachStdout": bool, "AttachStderr": bool}


class Docker(Service):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.images: set[str] = set()
        self.execs: dict[str, tuple[Machine, Any]] = {}
        self.codes: dict[str, int] = {}

    def flags(self) -> list[str]:
        return ["--allow-command", f"engine=unix:{self.folder}/engine"]

    def listen(self, handler: type[Request]) -> socketserver.TCPServer:
        server = socketserver.ThreadingUnixStreamServer(f"{self.folder}/engine", handler, False)
        server.daemon_threads = True
        return server

    def operations(self) -> list[Operation]:
        one, start = "/v1.44/containers/{id}", {"Detach": bool, "Tty": bool}
        return [
            Operation("POST", "/v1.44/images/create", self.pull, {"fromImage": str, "tag": str}),
            Operation("POST", "/v1.44/containers/create", self.create, {"name": str}, CONTAINER),
            Operation("POST", f"{one}/start", self.start),
            Operation("POST", f"{one}/(pause|unpause)", self.pause),
            Operation("GET", f"{one}/json", self.inspect),
            Operation("DELETE", one, self.delete, {"force": FLAG, "v": FLAG}),
            Operation("POST", f"{one}/exec", self.create_exec, body=EXEC),
            Operation("POST", "/v1.44/exec/{id}/start", self.start_exec, body=start),
            Operation("GET", "/v1.44/exec/{id}/json", self.inspect_exec),
        ]

    def pull(self, request: Request) -> None:
        image = request.query["fromImage"]
        assert ":" in image or "tag" in request.query, "this pulls every tag"
        self.images.add(image)
        request.answer(200, {"status": f"Downloaded newer image for {image}"})

    def create(self, request: Request) -> None:
        if request.body["Image"] not in self.images:
            raise RefusalError(404, "No such image")
        self.add(request.query["name"], request.body)
        request.answer(201, {"Id": secrets.token_hex(32), "Warnings": []})

    def start(self, request: Request, name: str) -> None:
        self.find(name).start()
        request.answer(204)

    def pause(self, request: Request, name: str, verb: str) -> None:
        machine = self.find(name)
        assert machine.is_paused != (verb == "pause"), f"it cannot {verb} twice"
        machine.is_paused = verb == "pause"
        request.answer(204)

    def inspect(self, request: Request, name: str) -> None:
        request.answer(200, {"State": {"Paused": self.find(name).is_paused}})

    def delete(self, request: Request, name: str) -> None:
        if self.find(name).is_running and request.query.get("force") not in {"true", "1"}:
            raise RefusalError(409, "You cannot remove a running container")
        self.remove(name)
        request.answer(204)

    def create_exec(self, request: Request, name: str) -> None:
        machine, made = self.find(name), secrets.token_hex(32)
        if machine.is_paused or not machine.is_running:
            raise RefusalError(409, "The container is paused or stopped")
        self.execs[made] = machine, request.body
        request.answer(201, {"Id": made})

    def start_exec(self, request: Request, made: str) -> None:
        machine, config = self.execs.pop(made)
        assert request.headers["Upgrade"] == "tcp"
        process = machine.spawn(config["Cmd"], has_input=config["AttachStdin"])
        request.begin(101, {"Connection": "Upgrade", "Upgrade": "tcp"})
        threading.Thread(target=feed, args=(request, process), daemon=True).start()
        for stream, piece in process.output():
            request.wfile.write(struct.pack(">B3xI", stream, len(piece)) + piece)
        # As the Engine may, it ends the stream before it knows the code.
        request.connection.shutdown(2)
        self.codes[made] = process.wait()

    def inspect_exec(self, request: Request, made: str) -> None:
        request.answer(200, {"Running": made not in self.codes, "ExitCode": self.codes.get(made)})


def feed(request: Request, process: Process) -> None:
    with suppress(OSError):
        while piece := request.connection.recv(1 << 16):
            process.write(piece)
