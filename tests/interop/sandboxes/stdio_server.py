"""An MCP server on stdio that misbehaves on request. With `stateless`, it refuses `initialize`."""

import json
import os
import signal
import sys
import threading
import uuid
from typing import Any

IDENTITY = uuid.uuid4().hex
IS_STATELESS = "stateless" in sys.argv
greetings = 0
printing = threading.Lock()
meeting = threading.Barrier(4, timeout=60)


def call(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if tool == "die":
        print("dying with", os.environ.get("API_KEY"), file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if tool == "meet":
        meeting.wait()
        return {"text": arguments["letter"] * 400_000}
    key = os.environ.get("API_KEY", "")
    return {"identity": IDENTITY, "greetings": greetings, "key": key, "length": len(key)}


def outcome(method: str, params: dict[str, Any]) -> dict[str, Any]:
    global greetings
    if IS_STATELESS and "io.modelcontextprotocol/protocolVersion" not in params.get("_meta", {}):
        return {"error": {"code": -32601, "message": "Method not found"}}
    if method == "initialize":
        greetings += 1
        return {"result": {"protocolVersion": "2025-06-18"}}
    if method == "server/discover":
        return {"result": {"supportedVersions": ["2026-07-28"]}}
    if method == "tools/list":
        return {"result": {"tools": [{"name": name} for name in ["die", "meet", "state"]]}}
    value = call(params["name"], params["arguments"])
    return {"result": {"content": [], "structuredContent": value}}


def answer(request: dict[str, Any]) -> None:
    reply = {"jsonrpc": "2.0", "id": request["id"], **outcome(request["method"], request["params"])}
    with printing:
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    print('A banner, and a log line:\n{"error": "not an answer"}', flush=True)
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            threading.Thread(target=answer, args=[message]).start()
