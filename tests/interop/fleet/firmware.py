"""A device's side of docs/ota.md."""

from hashlib import sha256
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from device import Device
from fleet_host import Host

MODEL = "lamp"


class Untrusted(Exception):
    """The device will not install it."""


def image_text(version: str, size: int, digest: str) -> bytes:
    return f"tenon-firmware-1\n{MODEL}\n{version}\n{size}\n{digest}".encode()


def rollback_text(leaving: str, to: str) -> bytes:
    return f"tenon-rollback-1\n{MODEL}\n{leaving}\n{to}".encode()


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


class Firmware:
    def __init__(self, host: Host, device: Device, maker: Ed25519PublicKey, version: str) -> None:
        self.host, self.device, self.maker, self.version = host, device, maker, version

    def __repr__(self) -> str:
        return f"{self.device} at {self.version}"

    async def check(self) -> Any:
        return await self.device.call("ota.check", model=MODEL, version=self.version)

    async def update(self, error: str | None = None) -> None:
        """With an error, the new image does not start, and the old one reports that."""
        offer = await self.check()
        self.verify(offer, await self.download(offer))
        await self.device.call(
            "ota.report", version=offer["version"], installed=not error, error=error
        )
        if not error:
            self.version = offer["version"]

    def verify(self, offer: Any, image: bytes) -> None:
        version = offer["version"]
        if not self.is_signed(
            image_text(version, offer["size"], offer["sha256"]), offer["signature"]
        ):
            raise Untrusted("wrong signature")
        if sha256(image).hexdigest() != offer["sha256"]:
            raise Untrusted("wrong hash")
        is_ordered = self.is_signed(rollback_text(self.version, version), offer["rollback"] or "")
        if numbers(version) <= numbers(self.version) and not is_ordered:
            raise Untrusted("a downgrade that nobody ordered")

    def is_signed(self, text: bytes, signature: str) -> bool:
        try:
            self.maker.verify(bytes.fromhex(signature), text)
        except InvalidSignature:
            return False
        return True

    async def download(self, offer: Any) -> bytes:
        """Half use plain HTTP. A third lose the connection once, and a third twice."""
        losses, by_http = divmod(self.device.number % 6, 2)
        fetch = self.fetch_by_http if by_http else self.fetch_as_peer
        image = b""
        for _ in range(losses):
            image += await fetch(offer, len(image), lose=True)
            assert 0 < len(image) < offer["size"]
        return image + await fetch(offer, len(image))

    async def fetch_as_peer(self, offer: Any, start: int, lose: bool = False) -> bytes:
        method = f"GET services/ota/http/{offer['path']}"
        reply = await self.device.connection.request(method, b"", **range_from(start))
        check_range(offer, start, reply.status, reply.fields.get("content-range"))
        if not lose:
            return await reply.read()
        piece = await anext(reply.chunks())
        await self.device.reconnect()
        return piece

    async def fetch_by_http(self, offer: Any, start: int, lose: bool = False) -> bytes:
        path = f"services/ota/http/{offer['path']}"
        async with self.host.get(path, **range_from(start)) as reply:
            check_range(offer, start, reply.status_code, reply.headers.get("content-range"))
            if lose:
                return await anext(reply.aiter_bytes(1000 + self.device.number))
            return await reply.aread()


def range_from(start: int) -> dict[str, str]:
    return {"range": f"bytes={start}-"} if start else {}


def check_range(offer: Any, start: int, status: int, content_range: str | None) -> None:
    partial = 206, f"bytes {start}-{offer['size'] - 1}/{offer['size']}"
    assert (status, content_range) == (partial if start else (200, None))
