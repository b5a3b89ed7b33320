"""Limits that shorten, and refuse nothing."""

import json

from contracts import tool

import attempts as to
from client import Client, fresh, ok
from components import taking, with_tools
from stated import MIB, Stated

LOG = Stated("logs | last 64 KiB")
LINE = Stated("logs | up to 8 KiB")
ERROR = Stated("logs | cut at 16 KiB")
PROGRESS = Stated("logs | message at 1 KiB")
DESCRIPTION = Stated("a plugin | descriptions of 8 KiB")
SCHEMA = Stated("a plugin | schemas of 256 KiB")
PARTS = Stated("values | 10,000 parts")
TOOLS = Stated("a plugin | 1,000 tools")


def test_a_call_keeps_the_end_of_its_log_in_short_lines(client: Client) -> None:
    logs = ok(client.post("tools/probe_print?logs=true", log="x" * MIB, times=20))["logs"]
    lengths = [line["message"].count("x") for line in logs]
    assert LINE.number - 16 < max(lengths) <= LINE.number
    assert LOG.number - 2 * LINE.number < sum(lengths) <= LOG.number


def test_an_error_message_is_cut(client: Client) -> None:
    message = client.call("probe_fail", message="x" * MIB).json()["error"]["message"]
    assert ERROR.number - 16 < message.count("x") <= ERROR.number


def test_a_progress_message_is_cut(client: Client) -> None:
    call = {"name": "probe_broadcast", "arguments": {"text": "x" * (PROGRESS.number + 1)}}
    params = call | {"_meta": {"progressToken": 1}}
    request = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params}
    stream = client.send("POST", "mcp", request, **{"Mcp-Session-Id": to.session(client)}).text
    [told] = (line for line in stream.splitlines() if "notifications/progress" in line)
    assert (
        json.loads(told.removeprefix("data:"))["params"]["message"] == "x" * PROGRESS.number + "…"
    )


def test_a_description_is_cut(client: Client) -> None:
    ok(client.install(name := fresh(), tool(description=DESCRIPTION.number + 1)))
    ok(client.enable(name))
    [listed] = (it for it in ok(client.get("tools"))["tools"] if it["name"] == f"{name}_get")
    assert listed["description"] == "x" * DESCRIPTION.number + "…"


def test_a_tool_whose_schema_is_too_large_is_left_out_with_a_warning(client: Client) -> None:
    ok(to.run(client, tool(schema=SCHEMA.number)))
    ok(client.install(name := fresh(), tool(schema=SCHEMA.number + 1)))
    assert SCHEMA.spelling in client.enable(name).text
    assert client.call(f"{name}_get").status_code == 404


def test_a_function_of_too_many_parts_is_left_out_with_a_warning(client: Client) -> None:
    # The tuple is a part too.
    assert ok(client.install(fresh(), taking(PARTS.number - 1)))["warnings"] == []
    assert f"{PARTS.spelling} parts" in client.install(fresh(), taking(PARTS.number)).text


def test_a_tool_too_many_is_left_out_with_a_warning(client: Client) -> None:
    name = fresh()
    installed = client.install(name, with_tools(TOOLS.number + 1))
    assert f"may have {TOOLS.spelling} tools" in installed.text
    ok(client.enable(name))
    assert client.get("tools").text.count(f'"name":"{name}_') == TOOLS.number
