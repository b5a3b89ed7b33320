"""A workflow from the template, with a timer added, on a host."""

import json
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from author import Author
from handler import listening

FIRST_SLEEPS = "?.unwrap_or(10);\n            return Ok(vec![Action::Sleep(200)]);"


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        choice = {"index": 0, "delta": {"content": "Awake"}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())


def test_a_new_workflow_runs_an_agent_and_wakes_from_its_timer(tmp_path: Path) -> None:
    author = Author(tmp_path)
    author.ok("plugin new mine --lang rust --kind workflow")
    author.edit("mine/src/lib.rs", "?.unwrap_or(10);", FIRST_SLEEPS)
    author.ok("plugin build mine")
    with author.host(), listening(Model) as address:
        author.ok("plugin install mine/mine.wasm")
        author.ok(f"model add m --provider openai --model small --base-url http://{address}/v1")
        author.ok("agent create a --model m --workflow mine --no-titles")
        events = [json.loads(line) for line in author.ok("chat --json Hi").splitlines()]
        runs = [event["run"]["status"] for event in events if "run" in event]
        assert runs == ["running", "waiting", "completed"]
        assert events[-2]["message"]["parts"][0]["text"] == "Awake"
