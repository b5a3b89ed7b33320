"""Names as parts of a URL."""

from urllib.parse import quote

import httpx2


def origin(url: str) -> str:
    """The host's URL, ready to have a path appended."""
    try:
        parsed = httpx2.URL(url)
    except httpx2.InvalidURL as cause:
        raise ValueError(f"{url!r} is not a URL: {cause}") from None
    if parsed.scheme not in ("http", "https") or not parsed.host or {"?", "#"} & set(url):
        raise ValueError(f"the host's URL is like http://127.0.0.1:7878, and not {url!r}")
    if parsed.userinfo:
        raise ValueError("the host's URL cannot hold a user or a password: give a token")
    return url.rstrip("/")


def segment(name: str) -> str:
    # A URL's dots are resolved before it is sent, which would lead to another route.
    if name in ("", ".", ".."):
        raise ValueError(f"{name!r} cannot be a name, or a part of a path")
    return quote(name, safe="")


def file_path(path: str) -> str:
    return "/".join(map(segment, path.strip("/").split("/")))
