"""The Python SDK, through the real host. The plugin is in python-sdk/."""

import json
import shutil
import socket
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

import pytest

from author import Author, Done
from handler import listening

KEY = "a-key-that-only-the-host-holds"


@pytest.fixture(scope="module")
def sdk(tmp_path_factory: pytest.TempPathFactory) -> Author:
    author = Author(tmp_path_factory.mktemp("python-sdk"))
    author.environment["API_KEY"] = KEY
    author.new("sdk", "python")
    fixture, litter = Path(__file__).with_name("python-sdk"), shutil.ignore_patterns("__pycache__")
    shutil.copytree(fixture, author.folder, ignore=litter, dirs_exist_ok=True)
    before = {path.name for path in author.folder.iterdir()}
    author.ok("plugin build")
    assert {path.name for path in author.folder.iterdir()} == before | {".tenon", "sdk.wasm"}
    return author


def python(sdk: Author, *arguments: str | Path, within: Author | None = None) -> Done:
    return (within or sdk).execute(sdk.folder / ".tenon/venv/bin/python", "-B", *arguments)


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
    with listening(Echo) as address:
        yield address


def fetch(sdk: Author, server: str, path: str, method: str = "GET", **options: object) -> Any:
    url = f"http://{server}{path}"
    return sdk.run_tool("fetch", "--allow-host", server, url=url, method=method, options=options)


def test_a_function_describes_itself(sdk: Author) -> None:
    listed = json.loads(sdk.ok("run sdk.wasm --json"))["tools"]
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


def test_arguments_become_the_annotated_types(sdk: Author) -> None:
    items = [{"price": 2, "size": "large"}]
    reply = sdk.run_tool("order", items=items, address={"city": "Åre"}, wrap={"box": "small"})
    assert reply["result"] == {
        "first": {"price": 2.0, "size": "large", "tags": []},
        "received": "([Item(price=2.0, size=<Size.LARGE: 'large'>, tags=[])], "
        "{'city': 'Åre'}, 1, None, {'box': <Size.SMALL: 'small'>})",
    }
    reply = sdk.run_tool("order", items=[], copies=2.0, speed="fast", wrap=True)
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
        ("settings", {}, "tool_failed", "--config LOUD=VALUE`, or `--secret LOUD`"),
    ],
)
def test_a_failure_says_why(
    sdk: Author, tool: str, arguments: Any, code: str, message: str
) -> None:
    error = sdk.run_tool(tool, **arguments)["error"]
    assert error["code"] == code
    assert message in error["message"]


def test_an_exception_leaves_its_traceback(sdk: Author) -> None:
    reply = sdk.run_tool("fail", how="oops")
    assert reply["error"]["message"] == "KeyError: 'oops'"
    assert 'File "plugin.py", line' in reply["stderr"]
    assert 'return {"result": "no number"}[how]' in reply["stderr"]
    assert "tenon_plugin" not in reply["stderr"]


def test_a_reply_has_text_and_media(sdk: Author) -> None:
    image = {"type": "media", "mime_type": "image/png", "data": "iVBORw=="}
    reply = sdk.run_tool("swatch")
    assert reply["result"] == [255, 0]
    assert reply["content"] == [{"type": "text", "text": "red"}, image | {"name": "red.png"}]
    assert sdk.run_tool("picture")["content"][0].items() >= image.items()


def test_http_sends_and_receives(sdk: Author, server: str) -> None:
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


def test_http_carries_bodies_of_many_chunks(sdk: Author, server: str, tmp_path: Path) -> None:
    body, file = "0123456789" * 300_000, tmp_path / "arguments.json"
    request = {"url": f"http://{server}", "method": "PUT", "options": {"body": body, "timeout": 20}}
    file.write_text(json.dumps(request))
    result = json.loads(sdk.ok("run sdk.wasm fetch", f"@{file}", "--allow-host", server))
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
    sdk: Author, server: str, path: str, options: Any, message: str
) -> None:
    assert message.format(server) in fetch(sdk, server, path, **options)["error"]["message"]


def test_http_needs_a_url_a_grant_and_a_listener(sdk: Author, server: str) -> None:
    assert "must start with http://" in sdk.run_tool("fetch", url=server)["error"]["message"]
    denied = sdk.run_tool("fetch", url=f"http://{server}", method="POST", options={"json": 1})
    assert f"network access to {server} is not granted" in denied["error"]["message"]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        refused = fetch(sdk, address, "/", "POST", json=1)
    assert refused["error"]["message"] == f"cannot connect to {address}"


def test_a_secret_is_a_placeholder_until_it_is_sent(sdk: Author, server: str) -> None:
    grant = ["--secret", "API_KEY", "--allow-host", server]
    held, answer = sdk.run_tool("authorize", *grant, url=f"http://{server}/key")["result"]
    assert answer == "welcome"
    assert held not in ("", KEY, "[redacted]")


def test_a_bucket_stores_bytes_json_and_counters(sdk: Author) -> None:
    item = {"price": 2.5, "size": "small", "tags": []}
    found = "[b'1', None, {'b': b'2'}]"
    assert sdk.run_tool("store")["result"] == [found, item, True, False, ["a", "b", "item"], 2]


def test_settings_are_parsed(sdk: Author) -> None:
    result = sdk.run_tool("settings", "--config", "LOUD=false")["result"]
    assert result == [3, False, None, {"LOUD": "false", "retries": "3"}, "false"]
    error = sdk.run_tool("settings", "--config", "LOUD=very")["error"]
    assert error["message"] == "the setting `LOUD` is invalid: expected true or false"


def test_logs_keep_their_levels(sdk: Author) -> None:
    logs = [(line["level"], line["message"]) for line in sdk.run_tool("chatter")["logs"]]
    assert logs == [
        ("stdout", "printed"),
        ("warn", "warned"),
        ("info", "library: standard logging"),
    ]


def test_the_snapshot_has_lazy_imports_and_no_fixed_seed(sdk: Author) -> None:
    first, second = sdk.run_tool("snapshot")["result"], sdk.run_tool("snapshot")["result"]
    assert first[0] != second[0]
    assert first[1:] == ["1/2", 2001, "€", "1,000"]


def test_calls_to_other_tools_and_progress(sdk: Author) -> None:
    def relay(name: str, **arguments: object) -> Any:
        return sdk.call("sdk_relay", {"name": name, "arguments": arguments})

    with sdk.host():
        sdk.ok("plugin install sdk.wasm")
        sdk.ok("enable sdk --allow-tool sdk_swatch --allow-tool sdk_fail")
        assert relay("sdk_swatch") == [255, 0]
        assert relay("sdk_fail", how="invalid") == "invalid_arguments"
        assert relay("sdk_store") == "forbidden"
        assert sdk.progress_of("sdk_chatter") == [(1, 2, "half")]


def test_plain_python_can_call_a_tool(sdk: Author) -> None:
    prelude = "import sys; sys.path.append('.tenon/sdk/plugin/python'); import plugin; "
    done = python(sdk, "-c", prelude + "plugin.chatter(); print(plugin.swatch().value)")
    assert (done.stdout, done.stderr) == ("printed\n[255, 0]\n", "warn: warned\n")
    assert "only while Tenon runs a tool" in python(sdk, "-c", prelude + "plugin.store()").stderr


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
    sdk: Author, tmp_path: Path, source: str, message: str
) -> None:
    (tmp_path / "plugin.py").write_text(f"from tenon_plugin import config, tool\n{source}\n")
    done = python(
        sdk, sdk.folder / ".tenon/sdk/plugin/python/build.py", "out.wasm", within=Author(tmp_path)
    )
    assert done.returncode != 0
    assert message in done.stderr
    assert len(done.stderr.splitlines()) <= 10, done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["plugin.py"]
