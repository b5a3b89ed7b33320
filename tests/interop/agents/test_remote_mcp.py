"""The official server-everything, and a second Tenon, as remote MCP servers."""

import base64
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from host import WORKSPACE, Host, parts
from world import orders


@pytest.fixture(scope="module", autouse=True)
def everything(host: Host) -> Iterator[str]:
    """Gives the server's address."""
    origin = os.environ["EVERYTHING_URL"]
    host.tenon("mcp-server", "add", "everything", "--url", f"{origin}/mcp")
    yield origin.removeprefix("http://")
    host.tenon("mcp-server", "remove", "everything")
    assert not [name for name in tools(host) if name.startswith("everything_")]


def tools(host: Host) -> dict[str, Any]:
    return {tool["name"]: tool for tool in host.ask("GET", "/tools")["tools"]}


def test_its_tools_join_the_workspace_with_their_schemas(host: Host) -> None:
    listed = tools(host)
    assert listed["everything_echo"]["description"] == "Echoes back the input string"
    assert listed["everything_get-sum"]["input_schema"]["required"] == ["a", "b"]
    assert "humidity" in listed["everything_get-structured-content"]["output_schema"]["properties"]
    assert "everything" in host.tenon("mcp-server", "list")


def test_text_structure_and_images_come_back(host: Host) -> None:
    echo = host.ask("POST", "/tools/everything_echo", {"message": "héllo"})
    assert "Echo: héllo" in json.dumps(echo, ensure_ascii=False)
    weather = host.ask("POST", "/tools/everything_get-structured-content", {"location": "New York"})
    assert weather["result"] == {"temperature": 33, "conditions": "Cloudy", "humidity": 82}
    content = host.ask("POST", "/tools/everything_get-tiny-image", {})["content"]
    [image] = [piece for piece in content if piece.get("mime_type") == "image/png"]
    assert base64.b64decode(image["data"]).startswith(b"\x89PNG")


def test_a_call_that_takes_a_while_is_awaited(host: Host) -> None:
    path = "/tools/everything_trigger-long-running-operation"
    assert "completed" in str(host.ask("POST", path, {"duration": 0.3, "steps": 3}))


def test_a_wrong_argument_is_named(host: Host) -> None:
    reply = host.send("POST", "/tools/everything_get-structured-content", {"location": "Oslo"})
    assert reply.status_code in (400, 422)
    assert "location" in reply.text


def test_an_agent_calls_it_under_policy_and_on_record(host: Host, everything: str) -> None:
    tool, arguments = "everything_get-sum", {"a": 19, "b": 23}
    host.tenon("policy", "ask", tool)
    thread = host.begin(host.add_agent("everything_*"), orders((tool, arguments)))
    waiting = list(host.events(thread))
    assert waiting[-1]["type"] == "run_waiting"
    [approval] = [event["approval"] for event in waiting if event["type"] == "approval_requested"]
    assert (approval["tool"], approval["arguments"]) == (tool, arguments)

    host.kill()
    host.revive()
    host.tenon("approvals", "approve", approval["id"])
    events = host.complete(thread, after=waiting[-1]["id"])
    assert "The sum of 19 and 23 is 42." in parts(events, "text", "assistant")[-1]["text"]
    [record] = host.records(tool, "ok")
    assert (record["who"], record["hosts"]) == (approval["who"], [everything])


def test_a_tool_that_policy_denies_is_hidden_and_refused(host: Host) -> None:
    tool = "everything_get-resource-links"
    assert tool in tools(host)
    host.tenon("policy", "deny", tool)
    assert tool not in tools(host)
    assert host.send("POST", f"/tools/{tool}", {}).status_code == 403
    assert host.records(tool, "forbidden")
    events = host.complete(host.begin(host.add_agent("everything_*"), orders((tool, {}))))
    [result] = parts(events, "tool_result")
    assert result["status"] in ("denied", "failed")


def test_another_tenon_is_reached_with_a_secret(host: Host, tmp_path: Path, compiled: Path) -> None:
    with Host.running(tmp_path, compiled) as other:
        address = other.url.removeprefix("http://")
        host.tenon("secret", "set", "OTHER_TOKEN", "--host", address, stdin=other.token)
        url = f"{other.url}{WORKSPACE}/mcp"
        host.tenon("mcp-server", "add", "other", "--url", url, "--secret", "OTHER_TOKEN")

        write = ("other_files_write", {"path": "note.txt", "content": "from afar"})
        events = host.complete(host.begin(host.add_agent("other_*"), orders(write)))
        assert [result["status"] for result in parts(events, "tool_result")] == ["ok"]
        assert other.send("GET", "/files/note.txt").text == "from afar"
        assert host.send("GET", "/files/note.txt").status_code == 404

        [record] = other.records("files_write", "ok")
        other.tenon("token", "revoke", record["token"])
        assert host.send("POST", "/tools/other_time_now", {}).status_code == 422
    host.tenon("mcp-server", "remove", "other")
