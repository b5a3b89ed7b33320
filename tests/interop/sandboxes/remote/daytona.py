"""What the driver needs of Daytona's APIs, restated from openapi-specs/ of daytona/clients."""

from pathlib import Path

from remote.machine import Machine
from remote.service import KEY, Operation, RefusalError, Request, Service

CREATE_SANDBOX = {
    "name": str,
    "snapshot": str,
    "target": str,
    "labels": {str: str},
    "public": bool,
    "networkBlockAll": bool,
    "autoStopInterval": int,
}
EXECUTE = {"command!": str, "cwd": str, "envs": {str: str}, "timeout": int}


class Daytona(Service):
    """A sandbox's id is its name backwards, so that one cannot pass for the other."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        # A change lasts until it has been seen once.
        self.changes: dict[str, str] = {}

    def operations(self) -> list[Operation]:
        return [
            Operation("POST", "/sandbox", self.create, body=CREATE_SANDBOX),
            Operation("GET", "/sandbox/{name}", self.show),
            Operation("POST", "/sandbox/{name}/(start|stop)", self.change),
            Operation("DELETE", "/sandbox/{name}", self.delete),
            Operation("POST", "/toolbox/{id}/process/execute", self.execute, body=EXECUTE),
            Operation("POST", "/toolbox/{id}/files/upload-v2", self.upload, {"path!": str}, bytes),
        ]

    def describe(self, name: str, state: str) -> dict[str, str]:
        proxy = f"{self.url}/toolbox"
        return {"id": name[::-1], "name": name, "state": state, "toolboxProxyUrl": proxy}

    def create(self, request: Request) -> None:
        authorize(request)
        name = request.body["name"]
        # Also where the answer is lost, so that its deletion meets a change.
        self.changes[name] = "creating"
        self.add(name, request.body).start()
        request.answer(200, self.describe(name, "creating"))

    def show(self, request: Request, name: str) -> None:
        authorize(request)
        settled = "started" if self.find(name).is_running else "stopped"
        request.answer(200, self.describe(name, self.changes.pop(name, settled)))

    def change(self, request: Request, name: str, verb: str) -> None:
        authorize(request)
        machine = self.find(name)
        self.refuse_during_change(name)
        assert machine.is_running == (verb == "stop"), f"it cannot {verb} twice"
        (machine.stop if verb == "stop" else machine.start)()
        self.changes[name] = "stopping" if verb == "stop" else "starting"
        request.answer(200, self.describe(name, self.changes[name]))

    def delete(self, request: Request, name: str) -> None:
        authorize(request)
        self.refuse_during_change(name)
        self.remove(name)
        request.answer(200, self.describe(name, "destroying"))

    def refuse_during_change(self, name: str) -> None:
        if self.changes.pop(name, None):
            raise RefusalError(409, "Sandbox state change in progress")

    def route(self, request: Request, sandbox: str) -> Machine:
        authorize(request)
        machine = self.find(sandbox[::-1])
        if sandbox[::-1] in self.changes or not machine.is_running:
            raise RefusalError(400, "the sandbox is not started")
        return machine

    def execute(self, request: Request, sandbox: str) -> None:
        process = self.route(request, sandbox).spawn(["sh", "-c", request.body["command"]])
        result = b"".join(piece for _, piece in process.output()).decode(errors="replace")
        request.answer(200, {"exitCode": process.wait(), "result": result})

    def upload(self, request: Request, sandbox: str) -> None:
        path = request.query["path"]
        words = ["sh", "-c", 'head -c "$1" >"$2"', "sh", str(len(request.body)), path]
        process = self.route(request, sandbox).spawn(words, has_input=True)
        process.write(request.body)
        assert not list(process.output())
        assert process.wait() == 0
        request.answer(200, {"name": Path(path).name, "path": path, "type": "file"})


def authorize(request: Request) -> None:
    if request.headers["Authorization"] != f"Bearer {KEY}":
        raise RefusalError(401, "Invalid credentials")
