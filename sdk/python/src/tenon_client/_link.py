"""The way to one host: each request gets its token, and is repeated where that is safe."""

import uuid
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import httpx2

from ._answers import connection_to, error_of, value_of
from ._io import Io
from ._paths import origin
from ._retries import LONGEST_REFUSAL, had_no_effect, is_passing, pause_after
from ._tokens import Tokens, TokenSource
from .errors import TenonError, UnauthorizedError

Query = Mapping[str, str | int | float | bool | None]


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    _: KW_ONLY
    query: Query = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    json: Any = None
    content: bytes | str | Path | None = None
    key: str | None = None
    """Only for a route that honours an `Idempotency-Key`, since it makes the request repeatable."""
    silence: float | None = None
    """How long to wait for the answer's next bytes, if not the HTTP client's usual time."""

    @property
    def is_repeatable(self) -> bool:
        return self.method in ("GET", "HEAD") or self.key is not None


def new_key() -> str:
    return str(uuid.uuid4())


class Link:
    def __init__(self, url: str, token: TokenSource, io: Io, retries: int, patience: float) -> None:
        self.url, self.io, self.tokens = origin(url), io, Tokens(token, io)
        self.retries, self.patience = retries, patience

    async def ask(self, method: str, path: str, json: Any = None, **query: Any) -> Any:
        return await self.value(Request(method, path, json=json, query=query))

    async def value(self, request: Request) -> Any:
        return value_of(await self.fetch(request))

    async def fetch(self, request: Request) -> httpx2.Response:
        """A successful answer, read whole."""
        return await self._insist(request, streams=False)

    @asynccontextmanager
    async def stream(self, request: Request) -> AsyncIterator[httpx2.Response]:
        """A successful answer, whose body is yet to be read."""
        response = await self._insist(request, streams=True)
        try:
            with connection_to(self.url):
                yield response
        finally:
            await self.io.release(response)

    async def _insist(self, request: Request, *, streams: bool) -> httpx2.Response:
        token, may_renew, failures = await self.tokens.current(), self.tokens.can_renew, 0
        while True:
            try:
                return await self._attempt(request, token, streams=streams)
            except UnauthorizedError:
                if not may_renew:
                    raise
                token, may_renew = await self.tokens.current(refused=token), False
            except TenonError as error:
                is_safe = had_no_effect(error) or (request.is_repeatable and is_passing(error))
                pause = pause_after(error, failures)
                if not is_safe or failures >= self.retries or pause > LONGEST_REFUSAL:
                    raise
                await self.io.sleep(pause)
                failures += 1

    async def _attempt(self, request: Request, token: str, *, streams: bool) -> httpx2.Response:
        with connection_to(self.url):
            response = await self.io.send(self._build(request, token))
            if streams and response.is_success:
                return response
            try:
                await self.io.read(response)
            finally:
                await self.io.release(response)
        if not response.is_success:
            raise error_of(response)
        return response

    def _build(self, request: Request, token: str) -> httpx2.Request:
        headers = {**request.headers, "Authorization": f"Bearer {token}"}
        if request.key is not None:
            headers["Idempotency-Key"] = request.key
        content: Any = request.content
        if isinstance(content, Path):
            headers["Content-Length"] = str(content.stat().st_size)
            content = self.io.contents(content)
        url = httpx2.URL(self.url + request.path)
        if query := {name: value for name, value in request.query.items() if value is not None}:
            url = url.copy_merge_params(query)
        timeouts = self.io.http.timeout.as_dict()
        if request.silence is not None:
            timeouts["read"] = request.silence
        return self.io.http.build_request(
            request.method,
            url,
            headers=headers,
            json=request.json,
            content=content,
            timeout=httpx2.Timeout(**timeouts),
        )
