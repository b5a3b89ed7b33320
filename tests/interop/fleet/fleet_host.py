"""The real host on a test clock, and its command line."""

import asyncio
import json
import shlex
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self

import httpx2
from clock import Clock
from replies import Refused, events_in
from waiting import TIMEOUT

from host_process import HostProcess, cache_setting


class CommandFailed(Exception):
    """Its text is the command's standard error."""


class Host:
    def __init__(self, folder: Path) -> None:
        self.folder, self.server = folder, HostProcess(folder, cache_setting(folder))
        self.clock = Clock(folder / "clock")
        self.tokens: dict[str, str] = {}
        # The command line keeps the real time.
        self.environment = dict(self.server.environment)
        self.server.environment |= self.clock.environment

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        with self.server.started():
            self.origin = self.server.url
            self.workspace = f"{self.origin}/v1/workspaces/default"
            self.as_admin = {"authorization": f"Bearer {self.server.admin_token}"}
            async with httpx2.AsyncClient(
                base_url=self.workspace, timeout=TIMEOUT, trust_env=False
            ) as self.http:
                yield self

    async def tenon(self, line: str, person: str | None = None) -> str:
        """Runs a command in the host's folder, as that person or else as the administrator."""
        login = {"TENON_URL": self.origin, "TENON_TOKEN": self.tokens[person]} if person else {}
        command = self.server.binary, *shlex.split(line)
        process = await asyncio.create_subprocess_exec(
            *command, env=self.environment | login, cwd=self.folder, stdout=PIPE, stderr=PIPE
        )
        streams = await asyncio.wait_for(process.communicate(), TIMEOUT)
        output, errors = (stream.decode() for stream in streams)
        print(f"$ tenon {line}\n{'' if '--json' in line else output}{errors}", end="")
        if process.returncode:
            raise CommandFailed(errors)
        return output.strip()

    async def json(self, line: str, person: str | None = None) -> Any:
        return json.loads(await self.tenon(f"{line} --json", person))

    async def table(self, line: str, person: str | None = None) -> dict[str, str]:
        """The rows below the heading, by their first word."""
        rows = (await self.tenon(line, person)).splitlines()[1:]
        return {row.split()[0]: " ".join(row.split()[1:]) for row in rows}

    async def add_member(self, person: str) -> None:
        await self.tenon(f"user invite {person}")
        self.tokens[person] = await self.tenon(f"token create --role member --user {person}")

    async def enable(self, service: str, **config: str) -> None:
        """With time for a download that is held open while a busy machine compiles."""
        flags = shlex.join(f"--config={key}={value}" for key, value in config.items())
        await self.tenon(f"enable {service} --timeout 10m {flags}")

    def write(self, name: str, content: bytes) -> str:
        """Makes a file that commands can name."""
        (self.folder / name).write_bytes(content)
        return name

    @asynccontextmanager
    async def get(self, path: str, **headers: str) -> AsyncIterator[httpx2.Response]:
        """Over plain HTTP, with no token but that in the headers."""
        async with self.http.stream("GET", path, headers=headers) as response:
            if response.is_error:
                raise Refused(await response.aread())
            yield response

    async def events(self, service: str, topic: str, count: int) -> list[Any]:
        """The first so many that match, once they have been published."""
        path = f"services/{service}/events?after=0&topic={topic}"
        async with asyncio.timeout(TIMEOUT), self.get(path, **self.as_admin) as response:
            events = events_in(response.aiter_bytes())
            return [await anext(events) for _ in range(count)]
