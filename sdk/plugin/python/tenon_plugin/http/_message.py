"""Where a request goes, and what comes back."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import quote, urlsplit

from ._error import Error, StatusError


@dataclass(frozen=True)
class Target:
    scheme: str
    server: str
    path: str

    @classmethod
    def parse(cls, url: str, more_query: str) -> Self:
        try:
            parts = urlsplit(url)
        except ValueError as error:
            raise Error(f"the URL is invalid: {error}") from None
        if parts.scheme not in ("http", "https") or not parts.netloc:
            raise Error("a URL must start with http:// or https:// and a host")
        if "@" in parts.netloc:
            raise Error("a URL cannot hold a user or a password; send an Authorization header")
        query = "&".join(filter(None, [parts.query, more_query]))
        path = (parts.path or "/") + (f"?{query}" if query else "")
        # Escapes spaces and other alphabets, and leaves what is escaped already.
        return cls(parts.scheme, parts.netloc, quote(path, safe="%/?:@!$&'()*+,;=[]"))


@dataclass(frozen=True)
class Response:
    """Header names are in lower case, and the values of a repeated header are joined by commas."""

    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = field(default=b"", repr=False)
    server: str = "the server"

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        """The body in the charset that the response names, if that is built in, or else UTF-8."""
        named = re.search(r'charset="?([\w-]+)', self.headers.get("content-type", "").lower())
        try:
            return self.body.decode(named[1] if named else "utf-8", errors="replace")
        except LookupError:
            return self.body.decode(errors="replace")

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError as error:
            message = f"the response of {self.server} ({self.status}) is not JSON: {error}"
            raise Error(message) from None

    def raise_for_status(self) -> Self:
        """Fails, with the start of the body, unless the status is 2xx."""
        if not self.ok:
            message = f"{self.server} answered {self.status}: {self.text.strip()[:200]}"
            raise StatusError(message.removesuffix(": "), self.status)
        return self
