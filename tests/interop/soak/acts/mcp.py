"""MCP: requests that stand alone, sessions, and editors on stdio."""

import json
import subprocess
import threading
from random import Random
from typing import Any

from client import PATIENCE, Client, events, expect
from scene import Scene, endless_call, linger, word

REVISION = "2025-11-25"
HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": REVISION}
HELLO = {
    "protocolVersion": REVISION,
    "capabilities": {},
    "clientInfo": {"name": "soak", "version": "1"},
}


def notice(method: str, **params: Any) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "method": method, "params": params}


def request(number: int, method: str, **params: Any) -> dict[str, Any]:
    return notice(method, **params) | {"id": number}


def tool_call(number: int, tool: str, arguments: Any) -> dict[str, Any]:
    return request(number, "tools/call", name=tool, arguments=arguments)


def check_echo(client: Client, text: str) -> None:
    with client.stream("POST", "mcp", tool_call(2, "probe_echo", {"value": text})) as reply:
        is_stream = reply.headers.get_content_type() == "text/event-stream"
        [answer] = events(reply) if is_stream else [json.load(reply)]
    expect(answer["result"]["content"][0]["text"], text)


def open_session(client: Client) -> Client:
    client = client.adding(HEADERS)
    with client.stream("POST", "mcp", request(1, "initialize", **HELLO)) as reply:
        assert REVISION.encode() in reply.read()
        client = client.adding({"Mcp-Session-Id": reply.headers["Mcp-Session-Id"]})
    client.read("POST", "mcp", notice("notifications/initialized"))
    return client


def mcp_call(scene: Scene, chance: Random) -> None:
    check_echo(scene.member.adding(HEADERS), word(chance))


def drop_mcp_call(scene: Scene, chance: Random) -> None:
    call = tool_call(1, *endless_call(chance, scene.vendor))
    with scene.member.adding(HEADERS).begin("POST", "mcp", call):
        linger(chance)


def mcp_session(scene: Scene, chance: Random) -> None:
    """Its last call is cancelled, or else still runs when the session ends."""
    session = open_session(scene.member)
    with session.stream("GET", "mcp"):
        check_echo(session, word(chance))
        with session.stream("POST", "mcp", tool_call(3, *endless_call(chance, scene.vendor))):
            linger(chance)
            if chance.getrandbits(1):
                session.read("POST", "mcp", notice("notifications/cancelled", requestId=3))
    session.read("DELETE", "mcp")


def abandon_session(scene: Scene, chance: Random) -> None:
    """Nobody can come back to it, since its token is revoked."""
    issued = scene.admin.ask("POST", "tokens", {"role": "member"})
    session = open_session(Client(scene.host.url, issued["token"]))
    check_echo(session, word(chance))
    scene.admin.ask("DELETE", f"tokens/{issued['id']}")
    expect(session.refusal("POST", "mcp", request(3, "ping")), (401, "unauthorized"))


def mcp_on_stdio(scene: Scene, chance: Random) -> None:
    """The editor cancels its last call and closes its end, or else is killed."""
    host, text, pipe = scene.host, word(chance), subprocess.PIPE
    command = [host.binary, "mcp"]
    # With no URL, the command would start a host of its own if this one had died.
    assert host.is_ready()
    with subprocess.Popen(command, env=host.environment, stdin=pipe, stdout=pipe) as editor:
        writer, reader = editor.stdin, editor.stdout
        assert writer
        assert reader

        def send(message: Any) -> None:
            writer.write(json.dumps(message).encode() + b"\n")
            writer.flush()

        def answer() -> Any:
            return next(it for it in map(json.loads, reader) if "id" in it)["result"]

        watchdog = threading.Timer(PATIENCE, editor.kill)
        watchdog.start()
        try:
            send(request(1, "initialize", **HELLO))
            expect(answer()["protocolVersion"], REVISION)
            send(notice("notifications/initialized"))
            send(tool_call(2, *endless_call(chance, scene.vendor)))
            send(tool_call(3, "probe_echo", {"value": text}))
            expect(answer()["content"][0]["text"], text)
            if chance.getrandbits(1):
                send(notice("notifications/cancelled", requestId=2))
                writer.close()
                expect(editor.wait(), 0)
        finally:
            watchdog.cancel()
            editor.kill()
