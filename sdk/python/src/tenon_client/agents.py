"""An agent, and its versions."""

from collections.abc import AsyncGenerator
from typing import Any, cast

from . import types
from ._link import Link, Request, new_key
from ._modes import Handle, Mode, iteration, operation
from ._paths import segment
from .threads import Thread


class Agent(Handle[Mode]):
    def __init__(self, link: Link, workspace: str, name: str) -> None:
        super().__init__(link, f"{workspace}/agents/{segment(name)}")
        self.name, self._workspace = name, workspace

    @operation
    async def start(
        self,
        *,
        title: str | None = None,
        project: str | None = None,
        model: str | None = None,
        key: str | None = None,
    ) -> Thread[Mode]:
        """Creates a thread. The same `key` gives the same one. `model` is for the builder."""
        new = {"agent": self.name, "title": title, "project": project, "model": model}
        request = Request("POST", f"{self._workspace}/threads", json=new, key=key or new_key())
        created: types.Thread = await self._link.value(request)
        return Thread(self._link, self._workspace, created["id"])

    @operation
    async def get(self) -> types.AgentSummary:
        return await self._ask("GET", self._path)

    @operation
    async def create(self, definition: types.Agent) -> types.AgentSummary:
        """Unlike `save`, it fails if the name is taken."""
        new = {**definition, "name": self.name}
        return await self._ask("POST", f"{self._workspace}/agents", new)

    @operation
    async def save(self, definition: types.Agent, *, activate: bool = True) -> types.AgentSummary:
        """Adds a version, or creates the agent."""
        return await self._ask("PUT", self._path, definition, activate=activate)

    @iteration
    async def versions(self) -> AsyncGenerator[types.AgentVersion, None]:
        """Newest first."""
        before = None
        while True:
            page: types.AgentVersions = await self._link.ask(
                "GET", f"{self._path}/versions", before=before
            )
            if not page["versions"]:
                return
            for version in page["versions"]:
                before = version["version"]
                yield version

    @operation
    async def compare(self, old: int | None = None, new: int | None = None) -> types.Comparison:
        """By default the active version, with the one before it."""
        request = Request("GET", f"{self._path}/compare", query={"from": old, "to": new})
        return cast(types.Comparison, await self._link.value(request))

    @operation
    async def activate(self, version: int) -> types.AgentSummary:
        return await self._ask("POST", f"{self._path}/activate", {"version": version})

    @operation
    async def rollback(self) -> types.AgentSummary:
        """To the version that was active before."""
        return await self._ask("POST", f"{self._path}/rollback")

    @operation
    async def delete(self) -> None:
        """Its threads stay."""
        await self._link.ask("DELETE", self._path)

    async def _ask(
        self, method: str, path: str, json: Any = None, **query: bool
    ) -> types.AgentSummary:
        return cast(types.AgentSummary, await self._link.ask(method, path, json, **query))
