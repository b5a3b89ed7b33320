"""A workspace, and the way to all that it holds."""

from collections.abc import AsyncGenerator
from datetime import datetime
from typing import cast

from . import types
from ._link import Link
from ._modes import Mode, iteration, operation
from ._paths import segment
from ._routes import Routes
from .agents import Agent
from .approvals import Approvals
from .files import Files
from .projects import Project
from .services import Service
from .threads import Thread
from .tools import Tools


class Workspace(Routes[Mode]):
    def __init__(self, link: Link, name: str) -> None:
        super().__init__(link, f"/v1/workspaces/{segment(name)}")
        self.name = name
        self.tools: Tools[Mode] = Tools(link, f"{self._path}/tools")
        self.files: Files[Mode] = Files(link, self._path, project=None)
        self.approvals: Approvals[Mode] = Approvals(link, f"{self._path}/approvals")

    def agent(self, name: str) -> Agent[Mode]:
        return Agent(self._link, self._path, name)

    def project(self, name_or_id: str) -> Project[Mode]:
        return Project(self._link, self._path, name_or_id)

    def service(self, name: str) -> Service[Mode]:
        return Service(self._link, self._path, name)

    def thread(self, id: str) -> Thread[Mode]:
        return Thread(self._link, self._path, id)

    @operation
    async def agents(self) -> list[types.AgentSummary]:
        listing: types.Agents = await self._link.ask("GET", f"{self._path}/agents")
        return listing["agents"]

    @operation
    async def projects(self) -> list[types.Project]:
        """Yours, and those that are shared with you."""
        listing: types.Projects = await self._link.ask("GET", f"{self._path}/projects")
        return listing["projects"]

    @operation
    async def services(self) -> list[types.ServiceSummary]:
        listing: types.Services = await self._link.ask("GET", f"{self._path}/services")
        return listing["services"]

    @operation
    async def create_project(
        self, name: str, *, shared_with: list[str] | None = None
    ) -> Project[Mode]:
        new: types.ProjectChange = {"name": name, "shared_with": shared_with}
        created: types.Project = await self._link.ask("POST", f"{self._path}/projects", new)
        return self.project(created["id"])

    @iteration
    async def threads(
        self, *, project: str | None = None, page_size: int | None = None
    ) -> AsyncGenerator[types.Thread, None]:
        """Those that you have created, or all of a project. Newest first."""
        before = None
        while True:
            page: types.Threads = await self._link.ask(
                "GET", f"{self._path}/threads", project=project, before=before, limit=page_size
            )
            for thread in page["threads"]:
                yield thread
            if (before := page.get("next")) is None:
                return

    @iteration
    async def calls(
        self,
        *,
        tool: str | None = None,
        who: str | None = None,
        outcome: str | None = None,
        host: str | None = None,
        denied: bool | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        page_size: int | None = None,
    ) -> AsyncGenerator[types.CallRecord, None]:
        """The records of calls: all for an admin, and for others their own. Newest first.

        `tool` is a glob pattern. The outcome `failed` stands for all but `ok`.
        """
        wanted = {"name": tool, "who": who, "outcome": outcome, "host": host, "denied": denied}
        wanted |= {"since": timestamp(since), "until": timestamp(until)}
        before = None
        while True:
            page: types.PageCallRecord = await self._link.ask(
                "GET", f"{self._path}/calls", before=before, limit=page_size, **wanted
            )
            for record in reversed(page["entries"]):
                yield record
            if (before := page.get("older")) is None:
                return

    @operation
    async def end_user_token(
        self, subject: str, *, tools: list[str], expires_in: int | None = None
    ) -> types.ExpiringToken:
        """Mints a token for one of an application's own users. It takes an admin.

        `tools` are glob patterns, with `agent:NAME` for each agent that they may talk to.
        """
        new = {"subject": subject, "tools": tools, "expires_in": expires_in}
        minted = await self._link.ask("POST", f"{self._path}/end-user-tokens", new)
        return cast(types.ExpiringToken, minted)


def timestamp(time: datetime | None) -> str | None:
    return time.astimezone().isoformat() if time else None
