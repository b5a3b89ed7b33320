"""A simulated device: a key, and a connection."""

import json
from hashlib import sha256
from typing import Any

from connection import Connection
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from peer import proof
from replies import route_of

# Smaller than any download here, so that one can be cut off halfway.
WINDOW = 8192


class Device:
    def __init__(self, workspace: str, number: int) -> None:
        self.workspace, self.number, self.name = workspace, number, f"lamp-{number:03}"
        # The same on each run, and so are the stages of a rollout.
        self.key = Ed25519PrivateKey.from_private_bytes(sha256(self.name.encode()).digest())
        self.public_key = self.key.public_key().public_bytes_raw()
        self.id = sha256(self.public_key).hexdigest()[:20]
        self.who = f"device:{self.id}"
        self.owner: str | None = None

    def __repr__(self) -> str:
        return self.name

    async def greet(self, **hello: Any) -> None:
        self.connection = await Connection.open(self.workspace)
        nonce = (await self.connection.expect("challenge"))["nonce"]
        signed = proof(self.key, "default", nonce, "websocket")
        await self.connection.emit(
            "hello", **signed, name=self.name, window=WINDOW, patience=600, **hello
        )

    async def be_welcomed(self) -> None:
        welcome = await self.connection.expect("welcome")
        assert (welcome["who"], welcome["name"]) == (self.who, self.name)

    async def connect(self, **hello: Any) -> None:
        await self.greet(**hello)
        await self.be_welcomed()

    async def reconnect(self) -> None:
        await self.connection.drop()
        await self.connect()

    async def call(self, method: str, /, **arguments: Any) -> Any:
        """Takes `SERVICE.METHOD`."""
        body = json.dumps(arguments).encode()
        reply = await self.connection.request(f"POST {route_of(method)}", body)
        return json.loads(await reply.read())["result"]

    async def download(self, service: str, path: str) -> bytes:
        return await (await self.connection.request(f"GET services/{service}/http/{path}")).read()
