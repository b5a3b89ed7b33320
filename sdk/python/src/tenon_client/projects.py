"""A folder of files, with its threads."""

from typing import cast

from . import types
from ._link import Link
from ._modes import Handle, Mode, operation
from ._paths import segment
from .files import Files


class Project(Handle[Mode]):
    def __init__(self, link: Link, workspace: str, name_or_id: str) -> None:
        super().__init__(link, f"{workspace}/projects/{segment(name_or_id)}")
        self.id = name_or_id
        """Or its name, if the handle was made from that. The host takes either."""
        self.files: Files[Mode] = Files(link, workspace, project=name_or_id)

    @operation
    async def get(self) -> types.Project:
        return await self._ask("GET")

    @operation
    async def rename(self, name: str) -> types.Project:
        return await self._ask("PATCH", {"name": name})

    @operation
    async def share(self, people: list[str]) -> types.Project:
        """With these and no others. `*` stands for all who have a role in the workspace."""
        return await self._ask("PATCH", {"shared_with": people})

    @operation
    async def delete(self) -> None:
        """With its files and threads."""
        await self._link.ask("DELETE", self._path)

    async def _ask(self, method: str, change: types.ProjectChange | None = None) -> types.Project:
        return cast(types.Project, await self._link.ask(method, self._path, change))
