"""The folder of a workspace, or of a project."""

from collections.abc import AsyncGenerator
from pathlib import Path
from typing import cast

import httpx2

from . import types
from ._answers import value_of
from ._link import Link, Request
from ._modes import Handle, Mode, iteration, operation
from ._paths import file_path


class Files(Handle[Mode]):
    def __init__(self, link: Link, workspace: str, project: str | None) -> None:
        super().__init__(link, f"{workspace}/files")
        self._whose = {"project": project}

    @operation
    async def list(self, folder: str = "") -> list[types.FileEntry]:
        path = self._path_of(folder) if folder.strip("/") else self._path
        response = await self._link.fetch(Request("GET", path, query=self._whose))
        if is_file(response):
            raise NotADirectoryError(f"{folder!r} is a file")
        listing: types.Listing = value_of(response)
        return listing["entries"]

    @operation
    async def get(self, path: str) -> bytes:
        response = await self._link.fetch(Request("GET", self._path_of(path), query=self._whose))
        if not is_file(response):
            raise IsADirectoryError(f"{path!r} is a folder")
        return response.content

    @iteration
    async def stream(self, path: str, *, start: int = 0) -> AsyncGenerator[bytes, None]:
        """The file in pieces, from the byte `start`. It raises if its connection breaks."""
        if start < 0:
            raise ValueError(f"a file has no byte {start}")
        headers = {"Range": f"bytes={start}-"} if start else {}
        request = Request("GET", self._path_of(path), query=self._whose, headers=headers)
        async with self._link.stream(request) as response:
            if not is_file(response):
                raise IsADirectoryError(f"{path!r} is a folder")
            async for piece in self._link.io.pieces(response):
                yield piece

    @operation
    async def put(self, path: str, content: bytes | str | Path) -> types.FileEntry:
        """Creates or replaces it, and makes its folders. A `Path` is read piece by piece."""
        request = Request("PUT", self._path_of(path), query=self._whose, content=content)
        return cast(types.FileEntry, await self._link.value(request))

    @operation
    async def delete(self, path: str, *, recursive: bool = False) -> None:
        await self._link.ask("DELETE", self._path_of(path), recursive=recursive, **self._whose)

    def _path_of(self, path: str) -> str:
        return f"{self._path}/{file_path(path)}"


def is_file(response: httpx2.Response) -> bool:
    """One route gives both files and listings, and a file may hold JSON too."""
    return "Accept-Ranges" in response.headers
