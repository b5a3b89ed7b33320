"""The TypeScript SDK: a plugin built as an author would build it, and run by the real host."""

import json
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import pytest

FIXTURE = Path(__file__).parent / "typescript-sdk"
TENON = os.environ["TENON_BIN"]
KEY = "key-for-the-test-server"


def environment(project: Path) -> dict[str, str]:
    """Keeps the commands away from any host but this module's own."""
    kept = {k: v for k, v in os.environ.items() if k not in {"TENON_URL", "TENON_TOKEN"}}
    return kept | {"TENON_DATA": str(project.parent / "data"), "API_KEY": KEY}


def tenon(project: Path, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [TENON, *arguments],
        cwd=project,
        env=environment(project),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )


def succeed(project: Path, *arguments: str, stdin: str = "") -> str:
    done = tenon(project, *arguments, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run(project: Path, tool: str, *grant: str, **arguments: object) -> Any:
    """The result with its content and logs, or the error with what went to standard error."""
    call = ["run", "../sdk.wasm", tool, json.dumps(arguments), "--full", "--json"]
    done = tenon(project, *call, *grant)
    return json.loads(done.stdout) | {"stderr": done.stderr}


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    parent = tmp_path_factory.mktemp("typescript") / "with space"
    parent.mkdir()
    succeed(parent, "plugin", "new", "sdk", "--lang", "ts")
    project = parent / "sdk"
    shutil.copytree(FIXTURE, project, dirs_exist_ok=True)
    package = json.loads((project / "package.json").read_text())
    package["dependencies"] = {"yaml": "2.9.1"}
    (project / "package.json").write_text(json.dumps(package))
    succeed(project, "plugin", "build")
    # Out of the way of the builds that fail.
    shutil.move(project / "sdk.wasm", parent)
    return project


@pytest.fixture
def host(project: Path) -> Iterator[None]:
    command = [TENON, "serve", "--listen", "127.0.0.1:0"]
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment(project), text=True, **pipes) as serving:
        try:
            assert serving.stdout
            assert any("http://127.0.0.1:" in line for line in serving.stdout)
            succeed(project, "plugin", "install", "../sdk.wasm", "--name", "sdk")
            succeed(project, "enable", "sdk", "--allow-tool", "sdk_total")
            yield
        finally:
            serving.terminate()


class Echo(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(201 if self.headers["authorization"] == f"Bearer {KEY}" else 401)
        self.end_headers()
        self.wfile.write(body.upper())


@pytest.fixture
def server() -> Iterator[str]:
    with HTTPServer(("127.0.0.1", 0), Echo) as echo:
        threading.Thread(target=echo.serve_forever).start()
        yield f"127.0.0.1:{echo.server_port}"
        echo.shutdown()


def test_a_function_describes_itself(project: Path) -> None:
    listed = json.loads(succeed(project, "run", "../sdk.wasm", "--json"))["tools"]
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


def test_arguments_are_checked_at_any_depth(project: Path) -> None:
    assert run(project, "total", items=[{"price": 2}], tip=1)["result"] == {"cents": 3}
    leaf = {"at": [2, "b"], "flags": {"x": None, "y": True}, "children": []}
    assert run(project, "mirror", at=[1], children=[leaf])["result"]["children"] == [leaf]
    wrong: list[dict[str, Any]] = [{"extra": 1}, {"at": []}, {"flags": {"x": []}}]
    for change in wrong:
        refused = run(project, "mirror", at=[1], children=[leaf | change])
        assert refused["error"]["code"] == "invalid_arguments"


def test_only_errors_flagged_so_blame_the_caller(project: Path) -> None:
    error = run(project, "total", items=[])["error"]
    assert error["code"] == "invalid_arguments"
    assert error["message"] == "cannot add up: nothing was bought"


def test_a_thrown_error_fails_the_call_and_shows_its_line(project: Path) -> None:
    crashed = run(project, "crash")
    source = (FIXTURE / "plugin.ts").read_text()
    line = source[: source.index("out of cheese")].count("\n") + 1
    assert crashed["error"]["code"] == "tool_failed"
    assert crashed["error"]["message"] == "out of cheese"
    assert not crashed["error"].get("hint")
    assert f"at crash (plugin.ts:{line})" in crashed["stderr"]


def test_fetch_sends_a_secret_that_the_plugin_never_holds(project: Path, server: str) -> None:
    grant = ["--allow-host", server, "--secret", "API_KEY"]
    result = run(project, "post", *grant, url=f"http://{server}/")["result"]
    assert (result["status"], result["body"]) == (201, "PING")
    assert result["sent"] not in {f"Bearer {KEY}", "Bearer [redacted]"}


def test_a_denied_fetch_names_the_server_and_the_grant(project: Path, server: str) -> None:
    error = run(project, "post", url=f"http://{server}/private")["error"]
    assert error["message"].startswith(f"the request to {server} failed")
    assert f"--allow-host {server}" in error["hint"]


def test_settings(project: Path) -> None:
    assert (
        run(project, "setting", "--config", "greeting=Hi", key="greeting")["result"] == ["Hi"] * 2
    )
    assert "--config units=VALUE" in run(project, "setting", key="units")["error"]["message"]


def test_key_value(project: Path) -> None:
    assert run(project, "store")["result"] == {
        "visits": 1,
        "bytes": True,
        "keys": ["a", "b", "json", "visits"],
        "read": ["é", {"n": [1]}, None, True],
        "many": [{"key": "b", "bytes": [1]}],
    }


def test_logs(project: Path) -> None:
    logs = [(line["level"], line["message"]) for line in run(project, "work")["logs"]]
    assert logs == [("warn", "careful"), ("stdout", "printed")]


def test_parts(project: Path) -> None:
    drawn = run(project, "draw")
    image = {"type": "media", "mime_type": "image/png", "data": "AQID", "name": "dot.png"}
    assert (drawn["result"], drawn["content"]) == (1, [{"type": "text", "text": "a dot"}, image])


def test_npm_packages_are_bundled(project: Path) -> None:
    assert run(project, "yaml", text="a: [1, b]")["result"] == {"a": [1, "b"]}


def test_time_and_chance_are_not_frozen_by_the_build(project: Path) -> None:
    first, second = (run(project, "fresh")["result"] for _ in range(2))
    assert all(first[key] != second[key] for key in ["now", "random", "id"])


@pytest.mark.usefixtures("host")
def test_calls_to_other_tools_and_progress(project: Path) -> None:
    def relay(tool: str) -> Any:
        return json.loads(succeed(project, "call", "sdk_relay", json.dumps({"tool": tool})))

    assert (relay("sdk_total"), relay("sdk_draw")) == ({"cents": 7}, "forbidden")

    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    call = {"name": "sdk_work", "_meta": {"progressToken": "p"}}
    requests: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    stdin = "".join(json.dumps({"jsonrpc": "2.0"} | request) + "\n" for request in requests)
    replies = map(json.loads, succeed(project, "mcp", stdin=stdin).splitlines())
    report = {"progressToken": "p", "progress": 1, "total": 2, "message": "half"}
    assert report in [reply.get("params") for reply in replies]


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
def test_a_fault_fails_the_build_with_its_line(project: Path, source: str, complaint: str) -> None:
    (project / "plugin.ts").write_text(f'import {{ config }} from "tenon-plugin";\n{source}\n')
    built = tenon(project, "plugin", "build")
    assert built.returncode != 0
    assert "plugin.ts:2" in built.stderr
    assert complaint in built.stderr
