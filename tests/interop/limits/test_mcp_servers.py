"""The limits of docs/mcp-servers.md, but for its waits."""

import json
from collections.abc import Callable
from typing import Any

import pytest
from bounds import Bound, Nearly, cases
from mcp_server import WITH_SESSIONS, McpServer
from scripted import Answer
from test_sandboxes import enable_bubblewrap

import attempts as to
from client import Client, Reply, assert_refused, ok
from stated import KIB, Stated
from upstream import running


def add(client: Client, **traits: Any) -> Reply:
    with running(McpServer()) as server:
        vars(server).update(traits)
        return client.enable("mcp", **server.grant())


def call(client: Client, **traits: Any) -> Reply:
    with running(McpServer()) as server:
        vars(server).update(traits)
        ok(client.enable("mcp", **server.grant()))
        return client.call("mcp_a")


def listing(client: Client, size: int) -> Reply:
    count = size // (128 * KIB)
    schema = {"title": "x" * (size // count)}
    return add(client, tools=[{"name": it, "inputSchema": schema} for it in to.names(count)])


def with_headers(arguments: dict[str, str]) -> Any:
    marked = {name: {"type": "string", "x-mcp-header": it} for name, it in arguments.items()}
    return {"name": "a", "inputSchema": {"properties": marked}}


def offered(client: Client) -> list[Any]:
    return [it for it in ok(client.get("tools"))["tools"] if it["name"].startswith("mcp_")]


BOUNDS = [
    Nearly("mcp-servers.md | a listing | 8 MiB", listing, 422),
    Bound("mcp-servers.md | a message | 32 MiB", lambda c, n: call(c, length=n), 422),
    Bound(
        "mcp-servers.md | sessions | 4 KiB",
        lambda c, n: add(c, revision=WITH_SESSIONS, session="x" * n),
        422,
        "id is longer",
    ),
]
HEADERS = "mcp-servers.md | arguments in `Mcp-Param-*` headers"
LEFT_OUT: dict[Stated, Callable[[int], Any]] = {
    Stated("mcp-servers.md | a tool | 256 bytes"): lambda n: {"name": "x" * n},
    Stated(f"{HEADERS} | 32 for"): lambda n: with_headers({it: it for it in to.names(n)}),
    Stated(f"{HEADERS} | 128"): lambda n: with_headers({"a": "x" * n}),
    Stated(f"{HEADERS} | 1 KiB"): lambda n: with_headers({"x" * n: "a"}),
}
NAMED = Stated("mcp-servers.md | a listing | 50 tools")
DESCRIPTION = Stated("mcp-servers.md | a tool | 8 KiB")
READ = Stated("mcp-servers.md | a refusal | 64 KiB")
SHOWN = Stated("mcp-servers.md | a refusal | 2 KiB")
STDERR = Stated("mcp-servers.md | standard error | 2 KiB")


@pytest.mark.parametrize("bound", cases(BOUNDS))
def test_a_server_is_refused_past_a_limit(client: Client, bound: Bound) -> None:
    bound.check(client)


@pytest.mark.parametrize("stated", LEFT_OUT, ids=str)
def test_a_tool_past_a_limit_is_left_out_with_a_warning(client: Client, stated: Stated) -> None:
    for more in [0, 1]:
        reply = add(client, tools=[{"name": "other"}, LEFT_OUT[stated](stated.number + more)])
        assert ("is left out" in reply.text) == bool(more), reply.text
        assert len(offered(client)) == 2 - more


def test_only_so_many_tools_that_are_left_out_are_named(client: Client) -> None:
    tools = [{"name": it, "inputSchema": "none"} for it in to.names(NAMED.number + 1)]
    said = add(client, tools=tools).text
    assert said.count("` is left out") == NAMED.number
    assert "1 more" in said


def test_a_description_is_cut(client: Client) -> None:
    ok(add(client, tools=[{"name": "a", "description": "x" * (DESCRIPTION.number + 1)}]))
    assert [it["description"].count("x") for it in offered(client)] == [DESCRIPTION.number]


def test_a_refusal_is_read_and_shown_only_so_far(client: Client) -> None:
    error = json.dumps({"error": {"code": 7, "message": "~" * (SHOWN.number + 1)}})
    refusal = Answer(error.rjust(READ.number).encode(), 500, stalls=True)
    reply = call(client, instead={"tools/call": refusal})
    assert_refused(reply, 422, "error 7")
    assert reply.text.count("~") == SHOWN.number


def test_the_last_whole_lines_of_standard_error_are_shown(client: Client) -> None:
    enable_bubblewrap(client)
    last = "~" * (STDERR.number - len("first\n"))
    for more in [0, 1]:
        config = {"command": f"printf 'first\\n{last}{'~' * more}' >&2; exit 1"}
        said = client.enable("mcp", sandboxes=["linux"], config=config).text
        assert last in said
        assert ("first\\n" in said) != bool(more)
