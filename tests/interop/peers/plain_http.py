"""One HTTP request on a connection of its own, through no proxy."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlsplit

from peer import TIMEOUT


@contextmanager
def request(
    method: str, url: str, body: bytes | None = None, **fields: str
) -> Iterator[HTTPResponse]:
    parts = urlsplit(url)
    headers = {name.replace("_", "-"): value for name, value in fields.items()}
    with closing(HTTPConnection(parts.netloc, timeout=TIMEOUT)) as connection:
        connection.request(method, parts.path, body, headers)
        with connection.getresponse() as response:
            yield response
