"""The TypeScript SDK: a plugin built as an author would build it, and run by the real host."""

import json
import shutil
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

import pytest

from author import Author
from handler import listening

FIXTURE = Path(__file__).parent / "typescript-sdk"
KEY = "key-for-the-test-server"


@pytest.fixture(scope="module")
def sdk(tmp_path_factory: pytest.TempPathFactory) -> Author:
    author = Author(tmp_path_factory.mktemp("with space"))
    author.environment["API_KEY"] = KEY
    author.new("sdk", "ts")
    shutil.copytree(FIXTURE, author.folder, dirs_exist_ok=True)
    package = json.loads((author.folder / "package.json").read_text())
    package["dependencies"] = {"yaml": "2.9.1"}
    (author.folder / "package.json").write_text(json.dumps(package))
    author.ok("plugin build")
    return author


class Echo(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(201 if self.headers["authorization"] == f"Bearer {KEY}" else 401)
        self.end_headers()
        self.wfile.write(body.upper())


@pytest.fixture
def server() -> Iterator[str]:
    with listening(Echo) as address:
        yield address


def test_a_function_describes_itself(sdk: Author) -> None:
    listed = json.loads(sdk.ok("run sdk.wasm --json"))["tools"]
    tools = {tool["name"].removeprefix("sdk_"): tool for tool in listed}
    closed = {"type": "object", "additionalProperties": False}
    price = {"description": "In cents.", "type": "integer", "minimum": 0}
    size = {"type": "string", "enum": ["small", "large"]}
    item = closed | {"properties": {"price": price, "size": size}, "required": ["price"]}
    items, tip = {"type": "array", "items": item}, {"type": "number", "default": 0}
    assert tools["total"] == {
        "name": "sdk_total",
        "description": "Adds up prices.",
        "input_schema": closed
        | {"properties": {"items": items, "tip": tip}, "required": ["items"]},
        "output_schema": {
            "type": "object",
            "properties": {"cents": {"type": "number"}},
            "required": ["cents"],
        },
        "read_only": True,
        "idempotent": True,
    }
    assert (tools["mirror"]["read_only"], tools["mirror"]["idempotent"]) == (False, True)
    assert tools["crash"]["input_schema"] == closed | {"properties": {}}
    assert (tools["crash"]["output_schema"], tools["crash"]["idempotent"]) == (None, False)
    assert tools["draw"]["output_schema"] == {"type": "number"}


def test_arguments_are_checked_at_any_depth(sdk: Author) -> None:
    assert sdk.run_tool("total", items=[{"price": 2}], tip=1)["result"] == {"cents": 3}
    leaf = {"at": [2, "b"], "flags": {"x": None, "y": True}, "children": []}
    assert sdk.run_tool("mirror", at=[1], children=[leaf])["result"]["children"] == [leaf]
    wrong: list[dict[str, Any]] = [{"extra": 1}, {"at": []}, {"flags": {"x": []}}]
    for change in wrong:
        refused = sdk.run_tool("mirror", at=[1], children=[leaf | change])
        assert refused["error"]["code"] == "invalid_arguments"


def test_only_errors_flagged_so_blame_the_caller(sdk: Author) -> None:
    error = sdk.run_tool("total", items=[])["error"]
    assert error["code"] == "invalid_arguments"
    assert error["message"] == "cannot add up: nothing was bought"


def test_a_thrown_error_fails_the_call_and_shows_its_line(sdk: Author) -> None:
    crashed = sdk.run_tool("crash")
    source = (FIXTURE / "plugin.ts").read_text()
    line = source[: source.index("out of cheese")].count("\n") + 1
    assert crashed["error"]["code"] == "tool_failed"
    assert crashed["error"]["message"] == "out of cheese"
    assert not crashed["error"].get("hint")
    assert f"at crash (plugin.ts:{line})" in crashed["stderr"]


def test_fetch_sends_a_secret_that_the_plugin_never_holds(sdk: Author, server: str) -> None:
    grant = ["--allow-host", server, "--secret", "API_KEY"]
    result = sdk.run_tool("post", *grant, url=f"http://{server}/")["result"]
    assert (result["status"], result["body"]) == (201, "PING")
    assert result["sent"] not in {f"Bearer {KEY}", "Bearer [redacted]"}


# A long body is still being written when the denial comes.
@pytest.mark.parametrize("times", [1, 1_000_000])
def test_a_denied_fetch_names_the_server_and_the_grant(
    sdk: Author, server: str, times: int
) -> None:
    error = sdk.run_tool("post", url=f"http://{server}/private", times=times)["error"]
    assert error["message"].startswith(f"the request to {server} failed")
    assert f"--allow-host {server}" in error["hint"]


def test_settings(sdk: Author) -> None:
    assert (
        sdk.run_tool("setting", "--config", "greeting=Hi", key="greeting")["result"] == ["Hi"] * 2
    )
    said = sdk.run_tool("setting", key="units")["error"]["message"]
    assert "--config units=VALUE`, or `--secret units`" in said


def test_key_value(sdk: Author) -> None:
    assert sdk.run_tool("store")["result"] == {
        "visits": 1,
        "bytes": True,
        "keys": ["a", "b", "json", "visits"],
        "read": ["é", {"n": [1]}, None, True],
        "many": [{"key": "b", "bytes": [1]}],
    }


def test_logs(sdk: Author) -> None:
    logs = [(line["level"], line["message"]) for line in sdk.run_tool("work")["logs"]]
    assert logs == [("warn", "careful"), ("stdout", "printed")]


def test_parts(sdk: Author) -> None:
    drawn = sdk.run_tool("draw")
    image = {"type": "media", "mime_type": "image/png", "data": "AQID", "name": "dot.png"}
    assert (drawn["result"], drawn["content"]) == (1, [{"type": "text", "text": "a dot"}, image])


def test_npm_packages_are_bundled(sdk: Author) -> None:
    assert sdk.run_tool("yaml", text="a: [1, b]")["result"] == {"a": [1, "b"]}


def test_time_and_chance_are_not_frozen_by_the_build(sdk: Author) -> None:
    first, second = (sdk.run_tool("fresh")["result"] for _ in range(2))
    assert all(first[key] != second[key] for key in ["now", "random", "id"])


def test_calls_to_other_tools_and_progress(sdk: Author) -> None:
    with sdk.host():
        sdk.ok("plugin install sdk.wasm --name sdk")
        sdk.ok("enable sdk --allow-tool sdk_total")
        assert sdk.call("sdk_relay", {"tool": "sdk_total"}) == {"cents": 7}
        assert sdk.call("sdk_relay", {"tool": "sdk_draw"}) == "forbidden"
        assert sdk.progress_of("sdk_work") == [(1, 2, "half")]


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("/** A. */ export const f = (): number => 'a';", "not assignable to type 'number'"),
        ("export function f() {}", "the tool `f` needs a /** comment */"),
        ("/** A. */ export function f(text: string) {}", "must take one object"),
        ("/** A. */ export function f(_: { at: Date }) {}", "input cannot hold `Date`"),
        ("/** A. */ export const f = async () => [1n];", "output cannot hold `bigint`"),
        ("/** A. */ export const f = () => {}; config.all();", "only a tool can use the host"),
    ],
)
def test_a_fault_fails_the_build_with_its_line(sdk: Author, source: str, complaint: str) -> None:
    (sdk.folder / "plugin.ts").write_text(f'import {{ config }} from "tenon-plugin";\n{source}\n')
    built = sdk.run("plugin build")
    assert built.returncode != 0
    assert "plugin.ts:2" in built.stderr
    assert complaint in built.stderr
