"""What the driver needs of E2B's APIs, restated from spec/ of e2b-dev/E2B."""

import json
import struct
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from remote.machine import Machine, Process
from remote.service import KEY, Operation, RefusalError, Request, Service, check

NEW_SANDBOX = {
    "templateID!": str,
    "timeout": int,
    "secure": bool,
    "allow_internet_access": bool,
    "network": {"allowPublicTraffic": bool},
    "metadata": {str: str},
}
START = {
    "process": {"cmd": str, "args": [str], "envs": {str: str}, "cwd": str},
    "tag": str,
    "stdin": bool,
}
SEND_INPUT = {"process": {"tag": str}, "input": {"stdin": str}}
STREAM = "application/connect+json"
HEAD = struct.Struct(">BI")


class E2B(Service):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.processes: dict[tuple[Machine, str], Process] = {}

    def operations(self) -> list[Operation]:
        return [
            Operation("POST", "/sandboxes", self.create, body=NEW_SANDBOX),
            Operation("GET", "/v2/sandboxes", self.search, {"metadata": str}),
            Operation("POST", "/sandboxes/{id}/connect", self.connect, body={"timeout!": int}),
            Operation("POST", "/sandboxes/{id}/pause", self.pause),
            Operation("DELETE", "/sandboxes/{id}", self.delete),
            Operation("POST", "/process.Process/Start", self.start, body=bytes),
            Operation("POST", "/process.Process/SendInput", self.send_input, body=SEND_INPUT),
        ]

    def create(self, request: Request) -> None:
        authorize(request)
        name = request.body["metadata"]["tenon"][::-1].replace("-", "")
        self.add(name, {**request.body, "name": name}).start()
        request.answer(201, describe(name))

    def search(self, request: Request) -> None:
        authorize(request)
        wanted = set(parse_qsl(request.query["metadata"]))
        found = [it["name"] for it in self.orders if wanted <= set(it["metadata"].items())]
        request.answer(200, [{"sandboxID": name} for name in found if name in self.machines])

    def connect(self, request: Request, name: str) -> None:
        authorize(request)
        machine = self.find(name)
        was_paused, machine.is_paused = machine.is_paused, False
        request.answer(201 if was_paused else 200, describe(name))

    def pause(self, request: Request, name: str) -> None:
        authorize(request)
        machine = self.find(name)
        if machine.is_paused:
            raise RefusalError(409, "it is paused already")
        machine.is_paused = True
        request.answer(204)

    def delete(self, request: Request, name: str) -> None:
        authorize(request)
        self.remove(name)
        request.answer(204)

    def route(self, request: Request) -> Machine:
        name = request.headers["E2b-Sandbox-Id"]
        assert request.headers["E2b-Sandbox-Port"] == "49983"
        assert request.headers["Connect-Protocol-Version"] == "1"
        assert request.headers["X-Access-Token"] == describe(name)["envdAccessToken"]
        assert "X-API-Key" not in request.headers, "a sandbox could read the key"
        if name not in self.machines or self.machines[name].is_paused:
            raise RefusalError(502, "the sandbox was not found")
        return self.machines[name]

    def start(self, request: Request) -> None:
        machine = self.route(request)
        assert request.headers["Content-Type"] == STREAM
        assert HEAD.unpack_from(request.body) == (0, len(request.body) - HEAD.size)
        order = json.loads(request.body[HEAD.size :])
        check(order, START, "the message")
        words = [order["process"]["cmd"], *order["process"]["args"]]
        process = machine.spawn(words, has_input=order.get("stdin", True))
        self.processes[machine, order["tag"]] = process

        def send(message: Any, flags: int = 0) -> None:
            body = json.dumps(message).encode()
            request.wfile.write(HEAD.pack(flags, len(body)) + body)

        request.begin(200, {"Content-Type": STREAM})
        send({"event": {"start": {"pid": 1}}})
        send({"event": {"keepalive": {}}})
        for number, piece in process.output():
            stream = "stdout" if number == 1 else "stderr"
            send({"event": {"data": {stream: b64encode(piece).decode()}}})
        code = process.wait()
        del self.processes[machine, order["tag"]]
        # Protobuf leaves a zero out.
        send({"event": {"end": {"exited": True} | ({"exitCode": code} if code else {})}})
        send({}, flags=2)

    def send_input(self, request: Request) -> None:
        process = self.processes.get((self.route(request), request.body["process"]["tag"]))
        if not process:
            raise RefusalError(404, "there is no such process")
        process.write(b64decode(request.body["input"]["stdin"], validate=True))
        request.answer(200, {})


def describe(name: str) -> dict[str, str]:
    return {"sandboxID": name, "templateID": "base", "envdAccessToken": f"token-of-{name}"}


def authorize(request: Request) -> None:
    if request.headers["X-API-Key"] != KEY:
        raise RefusalError(401, "Invalid API key")
