"""Real resources. Each method makes a new one, since a request may use it up."""

import base64
import hmac
import json
import os
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from websockets.sync.client import connect

from handshake import INITIALIZE, MCP_ACCEPT
from host import Host
from host_process import eventually
from upstream import FAIL

WORKSPACE = "furnished"
PASSWORD = "a long enough password"
MESSAGE = {
    "text": "Hello",
    "attachments": [{"name": "a.txt", "mime_type": "text/plain", "data": "SGk="}],
}
# The kind, flags and number of the peer protocol's events.
EVENT = bytes([6, 0, 0, 0, 0, 0])


def code_of(link: str) -> str:
    return link.rpartition("/")[2]


def ledger_with_http() -> bytes:
    """The setting takes the place of a line of its manifest, so that no section changes size."""
    component = Path(os.environ["LEDGER_WASM"]).read_bytes()
    spare = b'subscribes = ["moved", "ping.*"]'
    return component.replace(spare, b'http = ["member", "admin"]'.ljust(len(spare)))


class World:
    def __init__(self, host: Host, mock: str, connections: ExitStack) -> None:
        self.host, self.mock, self.connections = host, mock, connections
        self.numbers = count(1)
        self.words = Path(os.environ["WORD_COUNT_WASM"]).read_bytes()
        self.model = {
            "provider": "openai",
            "model": "m",
            "base_url": f"{mock}/v1",
            "retries": 0,
            "timeout_ms": 60_000,
            "context": 100_000,
            "prices": {"input": 1.5, "output": 2},
            "defaults": {"max_output_tokens": 100, "temperature": 0.5, "voice": "alloy"},
        }
        host.must("POST", "/v1/plugins?name=ledger", ledger_with_http())
        host.must("POST", "/v1/plugins?name=words", self.words)
        host.must("POST", "/v1/workspaces", {"name": WORKSPACE})
        for plugin in "words", "ledger", "time", "js":
            self.must("POST", f"plugins/{plugin}", {})
        self.must("PUT", "models/mock", self.model)
        self.must("PUT", "budgets/all", {"limit": 1e6, "period": "daily"})
        self.must("PUT", "policy/time_add", {"policy": "ask"})
        self.must("PUT", "services/ledger/http/blob", b"Hello")
        self.must("POST", "agents", {"name": "helper", "model": "mock"})
        self.member = self.user(PASSWORD)
        self.must("PUT", f"members/{self.member}", {"role": "member"})

    def must(self, method: str, path: str, body: Any = None) -> Any:
        return self.host.must(method, f"/v1/workspaces/{WORKSPACE}/{path}", body)

    def name(self) -> str:
        return f"made{next(self.numbers)}"

    def put(self, kind: str, body: Any) -> str:
        self.must("PUT", f"{kind}/{(name := self.name())}", body)
        return name

    def post(self, kind: str, body: Any) -> str:
        return str(self.must("POST", kind, body)["id"])

    def workspace(self, *set_up: tuple[str, str, Any]) -> str:
        """For what would spoil the furnished one."""
        self.host.must("POST", "/v1/workspaces", {"name": (name := self.name())})
        for method, path, body in set_up:
            self.host.must(method, f"/v1/workspaces/{name}/{path}", body)
        return name

    def plugin(self, second_version: str | None = None) -> str:
        """`second_version` is the query of a second install."""
        self.host.must("POST", f"/v1/plugins?name={(name := self.name())}", self.words)
        if second_version is not None:
            with_a_custom_section = self.words + b"\0\2\1x"
            path = f"/v1/plugins?name={name}{second_version}"
            self.host.must("POST", path, with_a_custom_section)
        return name

    def invitation(self, name: str | None = None) -> str:
        return code_of(self.host.must("POST", "/v1/users", {"name": name or self.name()})["link"])

    def user(self, password: str | None = None) -> str:
        code = self.invitation(name := self.name())
        if password:
            self.host.must("POST", f"/v1/invitations/{code}", {"password": password})
        return name

    def signed_in(self) -> dict[str, str]:
        login = self.host.must("POST", "/v1/login", {"user": self.member, "password": PASSWORD})
        return {"Authorization": f"Bearer {login['token']}"}

    def with_role(self) -> str:
        self.must("PUT", f"members/{(user := self.user())}", {"role": "viewer"})
        return user

    def agent(self) -> str:
        """With two versions."""
        self.must("POST", "agents", {"name": (name := self.name()), "model": "mock"})
        self.must("PUT", f"agents/{name}", {"model": "mock", "instructions": "Be brief."})
        return name

    def thread(self, text: str = "Hello") -> str:
        """Whose run has ended."""
        thread = self.post("threads", {"agent": "helper", "message": {**MESSAGE, "text": text}})
        end = "failed" if text == FAIL else "completed"
        eventually(lambda: self.must("GET", f"threads/{thread}")["run"]["status"] == end)
        return thread

    def blob(self) -> dict[str, str]:
        messages = self.must("GET", f"threads/{(thread := self.thread())}/messages")["messages"]
        parts = (part for message in messages for part in message["parts"])
        return {"id": thread, "blob": next(it["blob"] for it in parts if "blob" in it)}

    def link(self) -> dict[str, str]:
        link = self.must("POST", f"threads/{(thread := self.thread())}/links")
        return {"id": thread, "link": link["id"], "code": code_of(link["url"])}

    def approval(self) -> str:
        arguments = {"time": "2025-03-09T12:00:00Z", "duration": f"{next(self.numbers)} days"}
        reply = self.host.ask("POST", f"/v1/workspaces/{WORKSPACE}/tools/time_add", arguments)
        return str(reply.json()["error"]["approval"])

    def own_value(self) -> str:
        name = self.put("secrets", {"terms": {"hosts": [self.mock], "personal": True}})
        self.must("PUT", f"secrets/{name}/mine", {"value": "a personal value"})
        return name

    def oauth_secret(self) -> str:
        ends = {"authorize_url": f"{self.mock}/ask", "token_url": f"{self.mock}/token"}
        terms = {"hosts": [self.mock], "oauth": {"client_id": "tenon", **ends}}
        return self.put("secrets", {"terms": terms, "value": "the client's secret"})

    def oauth_state(self) -> str:
        link = self.must("POST", f"secrets/{self.oauth_secret()}/connect")["link"]
        return str(parse_qs(urlsplit(link).query)["state"][0])

    def trigger(self) -> str:
        name = self.put("triggers", {"cron": "0 0 1 1 *", "tool": "time_now"})
        self.must("POST", f"triggers/{name}/run")
        return name

    def webhook(self, body: bytes) -> tuple[str, dict[str, str]]:
        """Its name, and the headers that sign `body`."""
        name, now = self.name(), str(int(time.time()))
        made = self.must("PUT", f"triggers/{name}", {"webhook": True, "tool": "time_now"})
        key = base64.b64decode(made["secret"].removeprefix("whsec_"))
        signature = base64.b64encode(hmac.digest(key, f"1.{now}.".encode() + body, "sha256"))
        signed = {"id": "1", "timestamp": now, "signature": f"v1,{signature.decode()}"}
        return name, {f"webhook-{part}": it for part, it in signed.items()}

    def lease(self) -> str:
        for old in self.must("GET", "sandboxes")["leases"]:
            self.host.ask("DELETE", f"/v1/workspaces/{WORKSPACE}/sandboxes/{old['id']}").close()
        return self.post("sandboxes", {"drivers": ["js"]})

    def dead_letter(self) -> str:
        name = self.name()
        step = {"set_timer": [name, 0, {"needs": "what is not there"}]}
        self.must("POST", "services/ledger/methods/write", {"steps": [step]})

        def found() -> list[str]:
            letters = self.must("GET", "services/ledger/dead-letters")["letters"]
            return [it["id"] for it in letters if it["name"] == name]

        return str(eventually(found)[0])

    def publisher(self) -> str:
        step = {"publish": ["news", {"a": 1}, "members"]}
        self.must("POST", "services/ledger/methods/write", {"steps": [step]})
        return "ledger"

    def private_key(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(next(self.numbers).to_bytes(32))

    def key(self) -> str:
        return self.private_key().public_key().public_bytes_raw().hex()

    def device(self) -> str:
        added = self.must("POST", "devices", {"devices": [{"key": self.key()}]})["added"]
        return str(added[0]["id"])

    def pairing(self) -> str:
        """The code of a device that waits, until the next one comes."""
        self.connections.close()
        url = f"ws{self.host.url.removeprefix('http')}/v1/workspaces/{WORKSPACE}/peers/websocket"
        socket, key = self.connections.enter_context(connect(url, proxy=None)), self.private_key()

        def event() -> Any:
            frame = socket.recv(60, decode=False)[len(EVENT) :]
            return json.loads(frame[2 + int.from_bytes(frame[:2]) :])

        signature = key.sign(f"tenon-device-1\n{WORKSPACE}\n{event()['nonce']}\nwebsocket".encode())
        public = key.public_key().public_bytes_raw()
        hello = {"key": public.hex(), "signature": signature.hex(), "pair": True}
        socket.send(EVENT + b"\0\5hello" + json.dumps(hello).encode())
        return str(event()["code"])

    def offer(self) -> bytes:
        """It has no candidates, so the host has nowhere to send to."""
        lines = [
            *("v=0", "o=- 1 1 IN IP4 127.0.0.1", "s=-", "t=0 0", "a=group:BUNDLE 0"),
            "m=application 9 UDP/DTLS/SCTP webrtc-datachannel",
            *("c=IN IP4 127.0.0.1", "a=mid:0", "a=setup:actpass", "a=sctp-port:5000"),
            *(f"a=ice-ufrag:{self.name()}", f"a=ice-pwd:{'p' * 24}"),
            "a=fingerprint:sha-256 " + next(self.numbers).to_bytes(32).hex(":").upper(),
        ]
        return "".join(f"{line}\r\n" for line in lines).encode()

    def connection(self) -> str:
        reply = self.host.ask("POST", f"/v1/workspaces/{WORKSPACE}/peers/webrtc", self.offer())
        assert reply.ok, reply.text
        return code_of(reply.headers["Location"])

    def mcp_session(self) -> dict[str, str]:
        path = f"/v1/workspaces/{WORKSPACE}/mcp"
        with self.host.ask("POST", path, INITIALIZE, Accept=MCP_ACCEPT) as reply:
            return {"Accept": MCP_ACCEPT, "Mcp-Session-Id": reply.headers["Mcp-Session-Id"]}
