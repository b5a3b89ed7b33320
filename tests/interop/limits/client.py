"""Requests to one workspace, and what a refusal must look like."""

import itertools
import re
from dataclasses import dataclass, replace
from typing import Any, Self

import httpx2

from hosts import Host

Reply = httpx2.Response

http = httpx2.Client(timeout=120, trust_env=False)
serial = itertools.count()


def fresh() -> str:
    """A name that nothing has yet."""
    return f"n{next(serial)}"


def ok(reply: Reply) -> Any:
    assert reply.is_success, reply.text[:1000]
    return reply.json() if reply.content else None


def assert_refused(reply: Reply, status: int, *saying: str) -> None:
    said = reply.text[:2000]
    assert reply.status_code == status, said
    for words in saying:
        assert re.search(rf"(?<!\d){re.escape(words)}(?!\d)", said), said


def assert_busy(reply: Reply, status: int, *saying: str) -> None:
    assert_refused(reply, status, *saying)
    assert int(reply.headers["retry-after"]) > 0


@dataclass(frozen=True)
class Client:
    """A path that does not begin with a slash is within the workspace."""

    host: Host
    token: str | None
    workspace: str = "default"

    def path(self, path: str) -> str:
        return path if path.startswith("/") else f"/v1/workspaces/{self.workspace}/{path}"

    def headers(self) -> dict[str, str]:
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        accept = "application/json, text/event-stream"
        return {"Content-Type": "application/json", "Accept": accept, **bearer}

    def send(self, method: str, path: str, body: Any = None, **headers: str) -> Reply:
        """`body` is bytes, or else becomes JSON."""
        url, headers = self.host.url + self.path(path), self.headers() | headers
        if isinstance(body, bytes):
            return http.request(method, url, content=body, headers=headers)
        return http.request(method, url, json=body, headers=headers)

    def get(self, path: str) -> Reply:
        return self.send("GET", path)

    def post(self, path: str, /, **fields: Any) -> Reply:
        # A route that takes no body may close the connection on one that comes late.
        return self.send("POST", path, fields or b"")

    def put(self, path: str, /, **fields: Any) -> Reply:
        return self.send("PUT", path, fields)

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        return self.post(f"tools/{tool}", **arguments)

    def install(self, name: str, component: bytes) -> Reply:
        return self.send("POST", f"/v1/plugins?name={name}", component)

    def enable(self, plugin: str, **grant: Any) -> Reply:
        return self.post(f"plugins/{plugin}", grant=grant, reset=True)

    def in_new_workspace(self) -> Self:
        name = fresh()
        ok(self.post("/v1/workspaces", name=name, plugins={}))
        return replace(self, workspace=name)

    def as_new_token(self) -> Self:
        """A member that is no person, and quicker to make than one."""
        return replace(self, token=ok(self.post("tokens", role="member"))["token"])

    def as_new_end_user(self) -> Self:
        return replace(
            self, token=ok(self.post("end-user-tokens", subject=fresh(), tools=["*"]))["token"]
        )

    def as_new_member(self) -> Self:
        name, password = fresh(), "a long password"
        ok(self.new_member(name, password))
        signed_in = self.as_stranger().post("/v1/login", user=name, password=password)
        return replace(self, token=ok(signed_in)["token"])

    def new_member(self, name: str, password: str) -> Reply:
        link = ok(self.post("/v1/users", name=name, roles={self.workspace: "member"}))["link"]
        return self.as_stranger().post(f"/v1/invitations/{link.split('/')[-1]}", password=password)

    def as_stranger(self) -> Self:
        return replace(self, token=None)
