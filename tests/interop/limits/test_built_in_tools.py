"""The limits of docs/built-in-tools.md, docs/documents.md and docs/openapi.md."""

import io
import json
import zipfile
import zlib
from typing import Any

import pytest
from bounds import Bound, Ceiling, Nearly, cases
from scripted import Answer, Scripted, in_json

import attempts as to
from client import Client, Reply, assert_refused, fresh, ok
from stated import KIB, MIB, Stated
from upstream import Upstream, running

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


def web_search(client: Client, query: str = "a", **arguments: Any) -> Reply:
    pages = [{"title": it, "url": f"{to.NOWHERE}/{it}", "content": it} for it in to.names(30)]
    with running(Scripted(lambda _: in_json({"results": pages}))) as service:
        ok(client.enable("web-search", hosts=[service.address], config={"url": service.url}))
        return client.call("web-search_query", query=query, **arguments)


def cells(client: Client, count: int) -> Reply:
    rows, rest = divmod(count, 100)
    return document(client, "a.csv", (b"a," * 99 + b"a\n") * rows + b"a," * rest)


def pdf(client: Client, size: int) -> Reply:
    """Its pages share one stream, and have `size` bytes of content in all."""
    pages = range(4, 12)
    content = zlib.compress(b"BT ET %".ljust(size // len(pages) + 1, b"x"))
    kids = b" ".join(b"%d 0 R" % it for it in pages)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 9 9]>>" % (len(pages), kids),
        b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(content), content),
        *[b"<</Type/Page/Parent 2 0 R/Contents 3 0 R>>"] * len(pages),
    ]
    file, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % pages.stop
    for number, it in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, it)
    end = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (pages.stop, len(file))
    return document(client, "a.pdf", file + table + end)


def schemas(client: Client, size: int) -> Reply:
    count = size // (128 * KIB)
    shared = {"name": "a", "in": "query", "schema": {"enum": ["x" * (size // count)]}}
    paths = {f"/{it}": {"get": {"parameters": [{"$ref": "#/x-a"}]}} for it in to.names(count)}
    return with_spec(client, json.dumps({"openapi": "3.1.0", "paths": paths, "x-a": shared}))


def operation(client: Client) -> Any:
    [listed] = (it for it in ok(client.get("tools"))["tools"] if it["name"] == "openapi_a")
    return listed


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
    Bound(
        "built-in-tools.md | an image; a range of bytes | 4 MiB",
        lambda c, n: on_file(c, "files_read", "a", bytes(n), bytes={"length": n}),
        saying="length",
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
    Bound("built-in-tools.md | text | 400 characters", lambda c, n: web_search(c, "é" * n)),
    Bound("built-in-tools.md | text | 20 results", lambda c, n: web_search(c, limit=n)),
    Bound("documents.md | a CSV file or a sheet | 2,000,000", cells, 422),
    Nearly("documents.md | a PDF stream, inflated | 64 MiB", pdf, 422),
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
    ),
    Bound(
        "openapi.md | YAML | 64 levels",
        lambda c, n: in_yaml(c, "[" * (n - 1) + "]" * (n - 1)),
        422,
    ),
    Ceiling(
        "openapi.md | YAML | 50,000 aliases",
        lambda c, n: in_yaml(c, f"[&a 1{',*a' * n}]"),
        422,
    ),
    Nearly("openapi.md | tools | 8 MiB", schemas, 422),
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
    (Stated("built-in-tools.md | a page of `read` | 50,000"), "files_read", "a.txt", "§"),
    (Stated("documents.md | a page | 20,000 by default"), "documents_read", "a.html", "§"),
]
PATHS = Stated("built-in-tools.md | results of `list` and `glob` | 500")
MATCHES = Stated("built-in-tools.md | results of `grep` | 100")
IMAGE = Stated("built-in-tools.md | a body of `fetch_url`, decompressed | 5 MiB")
EXPANDED = Stated("openapi.md | YAML | 32 MiB")
DESCRIPTION = Stated("openapi.md | tools | 2 KiB")
LEVELS = Stated("openapi.md | a tool's schema | 24 levels")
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


def test_a_search_gives_so_many_results_by_default(client: Client) -> None:
    ok(on_file(client, "files_unzip", "a.zip", archive(PATHS.number + 1), to="all"))
    for tool, arguments in {"list": {}, "glob": {"pattern": "*"}}.items():
        found = ok(search(client, tool, path="all", **arguments))["result"]
        assert str(found).count("all/") == PATHS.number
    found = ok(on_file(client, "files_grep", "a", b"~\n" * (MATCHES.number + 1), pattern="~"))
    assert str(found["result"]).count("~") == MATCHES.number


def test_fetch_does_not_show_an_image_too_large(client: Client) -> None:
    with running(Scripted(lambda it: Answer(PNG.ljust(int(it.path[1:]), b"\0")))) as server:
        ok(client.enable("fetch", hosts=[server.address]))
        within, past = (
            client.call("fetch_url", url=f"{server.url}/{IMAGE.number + more}") for more in [0, 1]
        )
    assert "image/png" in within.text
    assert "image/png" not in past.text
    assert "download" in ok(past)["result"]["note"]


def test_yaml_expands_to_only_so_much_text(client: Client) -> None:
    def expand(size: int) -> Reply:
        count = EXPANDED.number // MIB
        return in_yaml(client, f"[&a {'x' * (size // count)}{',*a' * (count - 1)}]")

    # The rest of the document counts too.
    ok(expand(EXPANDED.number - KIB))
    assert_refused(expand(EXPANDED.number), 422)


def test_an_operations_description_is_cut(client: Client) -> None:
    ok(api(client, description="x" * (DESCRIPTION.number + 1)))
    assert operation(client)["description"].startswith("x" * DESCRIPTION.number + "…")


def test_what_lies_too_deep_in_a_schema_is_left_unchecked(client: Client) -> None:
    def call(depth: int) -> Reply:
        schema: Any = {"type": "integer"}
        value: Any = "no number"
        for _ in range(depth):
            schema, value = {"type": "array", "items": schema}, [value]
        ok(api(client, parameters=[{"name": "a", "in": "query", "schema": schema}]))
        with running(Scripted(lambda _: in_json({}))) as server:
            config = {"spec": "spec", "base_url": server.url, "revision": fresh()}
            ok(client.enable("openapi", files="read", hosts=[server.address], config=config))
            return client.call("openapi_a", a=value)

    assert_refused(call(LEVELS.number), 400, "expected integer")
    ok(call(LEVELS.number + 1))
