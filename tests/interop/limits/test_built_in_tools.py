"""The limits of docs/built-in-tools.md, docs/documents.md and docs/openapi.md."""

import io
import json
import zipfile
from typing import Any

import pytest
from bounds import Bound, Ceiling, cases

import attempts as to
from client import Client, Reply, assert_refused, fresh, ok
from stated import Stated
from upstream import Upstream

PNG = b"\x89PNG\r\n\x1a\n"


def on_file(client: Client, tool: str, name: str, content: bytes, /, **arguments: Any) -> Reply:
    ok(client.enable(tool.split("_", maxsplit=1)[0], files="write"))
    ok(client.send("PUT", f"files/{name}", content))
    return client.call(tool, path=name, **arguments)


def search(client: Client, tool: str, **arguments: Any) -> Reply:
    ok(client.enable("files", files="write"))
    return client.call(f"files_{tool}", **arguments)


def document(client: Client, name: str, content: bytes, **arguments: Any) -> Reply:
    return on_file(client, "documents_read", name, content, **arguments)


def archive(count: int, first: str = "first") -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as entries:
        for name in [first, *to.names(count - 1)]:
            entries.writestr(name, "")
    return packed.getvalue()


def api(client: Client, size: int = 0, *, extra: str = "0", **operation: Any) -> Reply:
    """A document with one operation. `extra` is the JSON of a field that means nothing."""
    paths = json.dumps({"/a": {"get": {"operationId": "a", **operation}}})
    start = '{"openapi": "3.1.0", "info": {"title": "a", "version": "1"}'
    return with_spec(client, f'{start}, "x-a": {extra}, "paths": {paths}}}'.ljust(size))


def in_yaml(client: Client, extra: str) -> Reply:
    return with_spec(client, f"openapi: 3.1.0\npaths: {{/a: {{get: {{}}}}}}\nx-a: {extra}\n")


def with_spec(client: Client, text: str) -> Reply:
    ok(client.send("PUT", "files/spec", text.encode()))
    config = {"spec": "spec", "base_url": to.NOWHERE, "revision": fresh()}
    return client.enable("openapi", files="read", hosts=["127.0.0.1:1"], config=config)


def parameters(count: int) -> list[Any]:
    return [{"name": it, "in": "query", "schema": {"type": "string"}} for it in to.names(count)]


BOUNDS = [
    Ceiling(
        "built-in-tools.md | a file that is read or searched | 32 MiB",
        lambda c, n: on_file(c, "files_read", "a", b"x" * n),
        422,
    ),
    Bound(
        "built-in-tools.md | an image; a range of bytes | 5 MiB",
        lambda c, n: on_file(c, "files_read", "a.png", PNG.ljust(n)),
        422,
    ),
    Ceiling(
        "built-in-tools.md | a file that is edited | 16 MiB",
        lambda c, n: on_file(c, "files_edit", "a", b"a".ljust(n), old_string="a", new_string="b"),
        422,
    ),
    Bound(
        "built-in-tools.md | results of `list` and `glob` | 10,000",
        lambda c, n: search(c, "glob", pattern="*", limit=n),
    ),
    Bound(
        "built-in-tools.md | results of `grep` | 1,000",
        lambda c, n: search(c, "grep", pattern="a", limit=n),
    ),
    Bound(
        "built-in-tools.md | results of `grep` | 10 lines",
        lambda c, n: search(c, "grep", pattern="a", context=n),
    ),
    Ceiling(
        "built-in-tools.md | an archive | 20,000 entries",
        lambda c, n: on_file(c, "files_unzip", "a.zip", archive(n)),
        422,
    ),
    Bound("documents.md | a page | 1,000,000", lambda c, n: document(c, "a.csv", b"a", limit=n)),
    Ceiling(
        "documents.md | a file | 64 MiB", lambda c, n: document(c, "a.pdf", b"%PDF-".ljust(n)), 422
    ),
    Ceiling("documents.md | a file | CSV 16 MiB", lambda c, n: document(c, "a.csv", b"x" * n), 422),
    Ceiling("documents.md | a file | of 4 MiB", lambda c, n: document(c, "a.csv", b"x" * n), 422),
    Ceiling(
        "documents.md | a file | HTML 8 MiB", lambda c, n: document(c, "a.html", b"x" * n), 422
    ),
    Ceiling(
        "documents.md | a DOCX or XLSX archive | 10,000 entries",
        lambda c, n: document(c, "a.docx", archive(n, "word/document.xml")),
        422,
    ),
    Bound("openapi.md | the document | 16 MiB", api, 422),
    Bound(
        "openapi.md | the document | 127 levels",
        lambda c, n: api(c, extra="[" * (n - 1) + "]" * (n - 1)),
        422,
        "recursion limit",
    ),
    Bound(
        "openapi.md | YAML | 64 levels",
        lambda c, n: in_yaml(c, "[" * (n - 1) + "]" * (n - 1)),
        422,
        "Depth",
    ),
    Ceiling(
        "openapi.md | YAML | 50,000 aliases",
        lambda c, n: in_yaml(c, f"[&a 1{',*a' * n}]"),
        422,
        "Aliases",
    ),
    Bound(
        "openapi.md | tools | 256 parameters", lambda c, n: api(c, parameters=parameters(n)), 422
    ),
    Ceiling(
        "openapi.md | a tool's schema | 256 KiB",
        lambda c, n: api(
            c, parameters=[{"name": "a", "in": "query", "schema": {"enum": ["x" * n]}}]
        ),
        422,
    ),
]
# Each file repeats its piece once more than a page holds.
PAGES = [
    (Stated("built-in-tools.md | a page of `read` | 2,000 lines"), "files_read", "a.txt", "§\n"),
    (Stated("documents.md | a page | 20,000 by default"), "documents_read", "a.html", "§"),
]
FETCHED = Stated("built-in-tools.md | a page | 1,000,000")
DOWNLOAD = Stated("built-in-tools.md | a download | 1 GiB")
REDIRECTS = Stated("openapi.md | the document | 5 redirects")
RESPONSE = Stated("openapi.md | a response | 4 MiB")


@pytest.mark.parametrize("bound", cases(BOUNDS))
def test_a_tool_refuses_past_its_limit(client: Client, bound: Bound) -> None:
    bound.check(client)


@pytest.mark.parametrize(
    ("stated", "tool", "name", "piece"), PAGES, ids=[str(it[0]) for it in PAGES]
)
def test_a_page_ends_at_its_limit(
    client: Client, stated: Stated, tool: str, name: str, piece: str
) -> None:
    page = ok(on_file(client, tool, name, piece.encode() * (stated.number + 1)))["result"]
    assert str(page).count("§") == stated.number


def test_fetch_refuses_a_page_or_a_download_too_large(client: Client, upstream: Upstream) -> None:
    ok(client.enable("fetch", files="write", hosts=[upstream.address]))
    reply = client.call("fetch_url", url=upstream.url, limit=FETCHED.number + 1)
    assert_refused(reply, 400, FETCHED.spelling)
    reply = client.call("fetch_download", url=f"{upstream.url}/huge", path="a")
    assert_refused(reply, 422, DOWNLOAD.spelling)


def test_an_api_is_followed_and_read_only_so_far(client: Client, upstream: Upstream) -> None:
    def enable(**config: str) -> Reply:
        return client.enable("openapi", files="read", hosts=[upstream.address], config=config)

    for more in [0, 1]:
        reply = enable(spec=f"{upstream.url}/redirect/{REDIRECTS.number + more}")
        assert (f"more than {REDIRECTS.number} times" in reply.text) == bool(more), reply.text
    ok(api(client))
    ok(enable(spec="spec", base_url=f"{upstream.url}/endless"))
    assert_refused(client.call("openapi_a"), 422, RESPONSE.spelling)
