"""The token that requests carry."""

from collections.abc import Awaitable, Callable

from ._io import Io

TokenSource = str | Callable[[], str | Awaitable[str]]


class Tokens:
    def __init__(self, source: TokenSource, io: Io) -> None:
        self._ask = source if callable(source) else None
        self._token = None if callable(source) else checked(source)
        self._io = io

    @property
    def can_renew(self) -> bool:
        return self._ask is not None

    async def current(self, refused: str | None = None) -> str:
        """Requests that were refused together share one new token."""
        async with self._io.alone():
            if self._ask and self._token in (None, refused):
                given = self._ask()
                self._token = checked(await given if isinstance(given, Awaitable) else given)
            assert self._token is not None
            return self._token


def checked(token: object) -> str:
    """The error leaves the token out, which that of a bad header would not."""
    text = token.strip() if isinstance(token, str) else ""
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError("a token is one line of ASCII text")
    return text
