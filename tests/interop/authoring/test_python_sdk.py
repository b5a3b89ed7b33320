"""The Python SDK, through the real host. The plugin is in python-sdk/."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pytest

TENON = os.environ["TENON_BIN"]
KEY = "a-key-that-only-the-host-holds"
Done = subprocess.CompletedProcess[str]


@dataclass(frozen=True)
class Project:
    folder: Path
    env: dict[str, str]

    def execute(self, *command: str | Path, cwd: Path | None = None) -> Done:
        cwd = cwd or self.folder
        return subprocess.run(
            command, cwd=cwd, env=self.env, capture_output=True, text=True, timeout=600, check=False
        )

    def tenon(self, *arguments: str, cwd: Path | None = None) -> str:
        done = self.execute(TENON, *arguments, cwd=cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def run(self, tool: str, *flags: str, **arguments: object) -> Any:
        """The whole reply, or the error, with standard error beside it."""
        call = ["run", "sdk.wasm", tool, json.dumps(arguments), "--full", "--json", *flags]
        done = self.execute(TENON, *call)
        return json.loads(done.stdout) | {"stderr": done.stderr}

    def python(self, *arguments: str | Path, cwd: Path | None = None) -> Done:
        return self.execute(self.folder / ".tenon/venv/bin/python", "-B", *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def sdk(tmp_path_factory: pytest.TempPathFactory) -> Project:
    root = tmp_path_factory.mktemp("python-sdk")
    env = {name: value for name, value in os.environ.items() if not name.startswith("TENON_")}
    env |= {"TENON_CACHE": str(root / "cache"), "TENON_DATA": str(root / "data"), "API_KEY": KEY}
    project = Project(root / "sdk", env)
    project.tenon("plugin", "new", "sdk", "--lang", "python", cwd=root)
    fixture, litter = Path(__file__).with_name("python-sdk"), shutil.ignore_patterns("__pycache__")
    shutil.copytree(fixture, project.folder, ignore=litter, dirs_exist_ok=True)
    before = {path.name for path in project.folder.iterdir()}
    project.tenon("plugin", "build")
    assert {path.name for path in project.folder.iterdir()} == before | {".tenon", "sdk.wasm"}
    return project


class Echo(BaseHTTPRequestHandler):
    def answer(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        seen = {"method": self.command, "path": self.path, "body": sent}
        seen |= {name: self.headers[name] for name in ["content-type", "x-trace"]}
        authorized = self.headers["Authorization"] == f"Bearer {KEY}"
        status, body = {
            "/missing": (404, b"no such page"),
            "/text": (200, b"words"),
            "/key": (200, b"welcome" if authorized else b"who?"),
        }.get(self.path, (200, json.dumps(seen).encode()))
        if self.path != "/silent":
            self.send_response(status)
            self.send_header("Content-Length", str(len(body) + (self.path in ("/cut", "/stall"))))
            self.send_header("X-Twice", "a")
            self.send_header("X-Twice", "b")
            self.end_headers()
            self.wfile.write(body)
        if self.path in ("/silent", "/stall"):
            # Until the client gives up.
            self.rfile.read()

    do_GET = do_POST = do_PUT = do_REPORT = answer


@pytest.fixture(scope="module")
def server() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as echo:
        threading.Thread(target=echo.serve_forever).start()
        yield f"127.0.0.1:{echo.server_port}"
        echo.shutdown()


@pytest.fixture(scope="module")
def host(sdk: Project) -> Iterator[None]:
    """A running host, for what `tenon run` lacks: other tools, and a caller that takes progress."""
    with subprocess.Popen([TENON, "serve", "--listen", "127.0.0.1:0"], env=sdk.env) as process:
        try:
            while sdk.execute(TENON, "tools").returncode != 0:
                assert process.poll() is None
                time.sleep(0.05)
            sdk.tenon("plugin", "install", "sdk.wasm")
            sdk.tenon("enable", "sdk", "--allow-tool", "sdk_swatch", "--allow-tool", "sdk_fail")
            yield
        finally:
            process.terminate()


def fetch(sdk: Project, server: str, path: str, method: str = "GET", **options: object) -> Any:
    url = f"http://{server}{path}"
    return sdk.run("fetch", "--allow-host", server, url=url, method=method, options=options)


def test_a_function_describes_itself(sdk: Project) -> None:
    listed = json.loads(sdk.tenon("run", "sdk.wasm", "--json"))["tools"]
    tools = {tool["name"].removeprefix("sdk_"): tool for tool in listed}
    size = {"type": "string", "enum": ["small", "large"]}
    item = {
        "price": {"type": "number", "description": "In euros."},
        "size": size | {"default": "small"},
        "tags": {"type": "array", "items": {"type": "string"}},
    }
    address = {"city": {"type": "string"}, "floor": {"type": "integer"}}

    def closed(properties: object, required: str) -> dict[str, object]:
        keys = {"properties": properties, "required": [required]}
        return {"type": "object", **keys, "additionalProperties": False}

    items = {"type": "array", "items": closed(item, "price"), "description": "What was bought."}
    wraps = [{"type": "object", "additionalProperties": size}, {"type": "boolean"}]
    arguments = {
        "items": items,
        "address": closed(address, "city") | {"type": ["object", "null"]},
        "copies": {"type": "integer", "description": "How many.", "minimum": 1, "default": 1},
        "speed": {"type": ["string", "null"], "enum": ["slow", "fast", None]},
        "wrap": {"anyOf": wraps, "default": False},
    }
    assert tools["order"]["description"] == "Takes an order.\n\nNothing is charged."
    assert tools["order"]["input_schema"] == closed(arguments, "items")
    assert tools["order"]["output_schema"]["properties"]["first"]["required"] == [*item]
    assert tools["swatch"]["output_schema"] == {"type": "array", "items": {"type": "integer"}}
    assert tools["chatter"]["output_schema"] is None
    hints = [(tools[n]["read_only"], tools[n]["idempotent"]) for n in ["order", "fail", "store"]]
    assert hints == [(True, True), (False, True), (False, False)]


def test_arguments_become_the_annotated_types(sdk: Project) -> None:
    items = [{"price": 2, "size": "large"}]
    reply = sdk.run("order", items=items, address={"city": "Åre"}, wrap={"box": "small"})
    assert reply["result"] == {
        "first": {"price": 2.0, "size": "large", "tags": []},
        "received": "([Item(price=2.0, size=<Size.LARGE: 'large'>, tags=[])], "
        "{'city': 'Åre'}, 1, None, {'box': <Size.SMALL: 'small'>})",
    }
    reply = sdk.run("order", items=[], copies=2.0, speed="fast", wrap=True)
    assert reply["result"] == {"first": None, "received": "([], None, 2, 'fast', True)"}


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "message"),
    [
        ("order", {"items": [], "copies": 0}, "invalid_arguments", "copies"),
        ("order", {"items": [{"price": -1}]}, "invalid_arguments", "items[0]: a price cannot be"),
        ("fail", {"how": "invalid"}, "invalid_arguments", "that will not do"),
        ("fail", {"how": "exit"}, "tool_failed", "SystemExit: 3"),
        ("fail", {"how": "key"}, "tool_failed", "a key must be str, not int"),
        ("fail", {"how": "import"}, "tool_failed", "import it at the top of plugin.py"),
        ("fail", {"how": "result"}, "tool_failed", "integer"),
        ("settings", {}, "tool_failed", "--config LOUD=VALUE"),
    ],
)
def test_a_failure_says_why(
    sdk: Project, tool: str, arguments: Any, code: str, message: str
) -> None:
    error = sdk.run(tool, **arguments)["error"]
    assert error["code"] == code
    assert message in error["message"]


def test_an_exception_leaves_its_traceback(sdk: Project) -> None:
    reply = sdk.run("fail", how="oops")
    assert reply["error"]["message"] == "KeyError: 'oops'"
    assert 'File "plugin.py", line' in reply["stderr"]
    assert 'return {"result": "no number"}[how]' in reply["stderr"]
    assert "tenon_plugin" not in reply["stderr"]


def test_a_reply_has_text_and_media(sdk: Project) -> None:
    image = {"type": "media", "mime_type": "image/png", "data": "iVBORw=="}
    reply = sdk.run("swatch")
    assert reply["result"] == [255, 0]
    assert reply["content"] == [{"type": "text", "text": "red"}, image | {"name": "red.png"}]
    assert sdk.run("picture")["content"][0].items() >= image.items()


def test_http_sends_and_receives(sdk: Project, server: str) -> None:
    options = {"params": {"q": ["a b", 2], "no": None}, "headers": {"X-Trace": "7"}, "json": [1]}
    result = fetch(sdk, server, "/é?x=%20", "post", **options)["result"]
    assert (result["status"], result["headers"]["x-twice"]) == (200, "a, b")
    assert result["json"] == {
        "method": "POST",
        "path": "/%C3%A9?x=%20&q=a+b&q=2",
        "body": "[1]",
        "content-type": "application/json",
        "x-trace": "7",
    }
    seen = fetch(sdk, server, "", "REPORT", form={"a": "b&c"})["result"]["json"]
    assert (seen["method"], seen["path"], seen["body"]) == ("REPORT", "/", "a=b%26c")


def test_http_carries_bodies_of_many_chunks(sdk: Project, server: str, tmp_path: Path) -> None:
    body, file = "0123456789" * 300_000, tmp_path / "arguments.json"
    request = {"url": f"http://{server}", "method": "PUT", "options": {"body": body, "timeout": 20}}
    file.write_text(json.dumps(request))
    result = json.loads(sdk.tenon("run", "sdk.wasm", "fetch", f"@{file}", "--allow-host", server))
    assert result["json"]["body"] == body


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("/missing", {}, "{} answered 404: no such page"),
        ("/text", {}, "the response of {} (200) is not JSON"),
        ("/cut", {}, "the response of {} broke off"),
        ("/silent", {"timeout": 0.2}, "the request to {} timed out"),
        ("/stall", {"timeout": 0.2}, "the request to {} timed out"),
        ("/", {"headers": {"Host": "x"}}, "the host sets the header `host` itself"),
        ("/", {"headers": {"a b": "x"}}, "the header `a b` is invalid"),
        ("/", {"data": "x"}, "a request has no option `data`"),
    ],
)
def test_an_http_error_says_why(
    sdk: Project, server: str, path: str, options: Any, message: str
) -> None:
    assert message.format(server) in fetch(sdk, server, path, **options)["error"]["message"]


def test_http_needs_a_url_a_grant_and_a_listener(sdk: Project, server: str) -> None:
    assert "must start with http://" in sdk.run("fetch", url=server)["error"]["message"]
    denied = sdk.run("fetch", url=f"http://{server}", method="POST", options={"json": 1})
    assert f"network access to {server} is not granted" in denied["error"]["message"]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        refused = fetch(sdk, address, "/", "POST", json=1)
    assert refused["error"]["message"] == f"cannot connect to {address}"


def test_a_secret_is_a_placeholder_until_it_is_sent(sdk: Project, server: str) -> None:
    grant = ["--secret", "API_KEY", "--allow-host", server]
    held, answer = sdk.run("authorize", *grant, url=f"http://{server}/key")["result"]
    assert answer == "welcome"
    assert held not in ("", KEY, "[redacted]")


def test_a_bucket_stores_bytes_json_and_counters(sdk: Project) -> None:
    item = {"price": 2.5, "size": "small", "tags": []}
    found = "[b'1', None, {'b': b'2'}]"
    assert sdk.run("store")["result"] == [found, item, True, False, ["a", "b", "item"], 2]


def test_settings_are_parsed(sdk: Project) -> None:
    result = sdk.run("settings", "--config", "LOUD=false")["result"]
    assert result == [3, False, None, {"LOUD": "false", "retries": "3"}, "false"]
    error = sdk.run("settings", "--config", "LOUD=very")["error"]
    assert error["message"] == "the setting `LOUD` is invalid: expected true or false"


def test_logs_keep_their_levels(sdk: Project) -> None:
    logs = [(line["level"], line["message"]) for line in sdk.run("chatter")["logs"]]
    assert logs == [
        ("stdout", "printed"),
        ("warn", "warned"),
        ("info", "library: standard logging"),
    ]


def test_the_snapshot_has_lazy_imports_and_no_fixed_seed(sdk: Project) -> None:
    first, second = sdk.run("snapshot")["result"], sdk.run("snapshot")["result"]
    assert first[0] != second[0]
    assert first[1:] == ["1/2", 2001, "€", "1,000"]


@pytest.mark.usefixtures("host")
def test_a_tool_calls_those_that_it_is_granted(sdk: Project) -> None:
    def relay(name: str, **arguments: object) -> Any:
        call = json.dumps({"name": name, "arguments": arguments})
        return json.loads(sdk.tenon("call", "sdk_relay", call))

    assert relay("sdk_swatch") == [255, 0]
    assert relay("sdk_fail", how="invalid") == "invalid_arguments"
    assert relay("sdk_store") == "forbidden"


@pytest.mark.usefixtures("host")
def test_progress_reaches_an_mcp_client(sdk: Project) -> None:
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    call = {"name": "sdk_chatter", "_meta": {"progressToken": "t"}}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
    said = subprocess.check_output([TENON, "mcp"], input=lines, env=sdk.env, text=True, timeout=60)
    report = {"progressToken": "t", "progress": 1, "total": 2, "message": "half"}
    assert report in [json.loads(line).get("params") for line in said.splitlines()]


def test_plain_python_can_call_a_tool(sdk: Project) -> None:
    prelude = "import sys; sys.path.append('.tenon/sdk/plugin/python'); import plugin; "
    done = sdk.python("-c", prelude + "plugin.chatter(); print(plugin.swatch().value)")
    assert (done.stdout, done.stderr) == ("printed\n[255, 0]\n", "warn: warned\n")
    assert "only while Tenon runs a tool" in sdk.python("-c", prelude + "plugin.store()").stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "plugin.py has no tool"),
        ("def f(:", 'File "plugin.py", line 2'),
        ("import absent", "add that to requirements.txt"),
        ("config.get('a')", "not on import"),
        ("@tool\ndef f(): ...", "plugin.py:2: the tool `f`: it has no docstring"),
        ("@tool\ndef f(a): 'Doc.'", "a: it has no type"),
        ("@tool\ndef f(a: list[set[int]]): 'Doc.'", "a: the type set[int] is not supported"),
        ("@tool\ndef f() -> dict[int, str]: 'Doc.'", "the result: the keys of a dict must be str"),
        ("@tool\ndef f(a: 'Absent'): 'Doc.'", "name 'Absent' is not defined"),
        ("@tool\ndef f(*a: int): 'Doc.'", "can be passed by name"),
        ("@tool\nasync def f(): 'Doc.'", "no `async`"),
        ("@tool\ndef f(): 'Doc.\\n\\nArgs:\\n  b: Gone.'", "`b`, which is not a parameter"),
        ("@tool\ndef f(): 'Doc.'\n@tool(name='f')\ndef g(): 'Doc.'", "another tool has this name"),
        ("import ssl\n@tool\ndef f(): 'Doc.'", "native code, such as `ssl`"),
    ],
)
def test_a_mistake_stops_the_build_in_a_few_lines(
    sdk: Project, tmp_path: Path, source: str, message: str
) -> None:
    (tmp_path / "plugin.py").write_text(f"from tenon_plugin import config, tool\n{source}\n")
    done = sdk.python(sdk.folder / ".tenon/sdk/plugin/python/build.py", "out.wasm", cwd=tmp_path)
    assert done.returncode != 0
    assert message in done.stderr
    assert len(done.stderr.splitlines()) <= 10, done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["plugin.py"]
