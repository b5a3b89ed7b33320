"""A device's side of docs/content.md."""

from hashlib import sha256
from typing import Any

from device import Device

# So that a first sync takes several manifests.
PAGE = 2


class Library:
    def __init__(self, device: Device, locales: list[str]) -> None:
        self.device, self.locales = device, locales
        self.files: dict[str, bytes] = {}
        self.paths: dict[str, str] = {}
        self.revision: str | None = None

    async def manifest(self, **arguments: Any) -> Any:
        return await self.device.call("content.manifest", locales=self.locales, **arguments)

    async def sync(self) -> list[str]:
        """Gives the ids that it has downloaded."""
        fetched = []
        while True:
            have = {item: sha256(file).hexdigest()[:8] for item, file in self.files.items()}
            manifest = await self.manifest(have=have, revision=self.revision, limit=PAGE)
            for item in manifest["remove"]:
                del self.files[item]
            for entry in manifest["fetch"]:
                file = await self.device.download("content", entry["path"])
                assert (len(file), sha256(file).hexdigest()) == (entry["size"], entry["sha256"])
                self.files[entry["id"]], self.paths[entry["id"]] = file, entry["path"]
                fetched.append(entry["id"])
            if not manifest["more"]:
                self.revision = manifest["revision"]
                return fetched
