"""A provider from the template, on a host."""

import json
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from author import Author
from handler import listening


class Ollama(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        said = f"{asked['model']} heard {asked['messages'][0]['content']}"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"message": {"content": said}, "done": True}).encode())


def test_a_new_provider_serves_a_model(tmp_path: Path) -> None:
    author = Author(tmp_path)
    assert "--lang rust" in author.fails("plugin new mine --lang ts --kind provider")
    author.ok("plugin new mine --lang rust --kind provider")
    author.ok("plugin build mine")
    with author.host(), listening(Ollama) as address:
        author.ok("plugin install mine/mine.wasm")
        author.ok(f"model add m --provider mine --model small --base-url http://{address}")
        assert author.ok("model test m Hi") == "small heard Hi\n"
        assert "tenon model remove m" in author.fails("plugin remove mine")
