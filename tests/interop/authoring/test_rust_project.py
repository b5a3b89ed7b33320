"""What is the same in every language, tried in the one that builds soonest."""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from author import Author

KEY = "sk-live-4f9Qx7Zr"

TOOLS = """
/// Asks the customer's own server.
#[tool]
fn ask(question: String) -> Result<String> {
    use tenon_plugin::http::{self, Request};
    let [site, key]: [String; 2] = [config::require("site")?, config::require("API_KEY")?];
    let request = Request::post(format!("{site}/ask")).header("x-api-key", key).body(question)?;
    println!("asking");
    Ok(String::from_utf8(http::send(request)?.into_body().bytes()?)?)
}

/// Panics.
#[tool]
fn crash(index: usize) -> u8 {
    #[inline(never)]
    fn look_up(index: usize) -> u8 {
        std::hint::black_box([1, 2])[index]
    }
    look_up(index)
}
"""

MANIFEST = """
[capabilities.network]
hosts = ["${config.site}"]
reason = "to ask"

[config.site]
required = true

[secrets.API_KEY]
required = true
"""


class Api(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        question = b""
        if "content-length" in self.headers:
            question = self.rfile.read(int(self.headers["content-length"]))
        key = self.headers["x-api-key"]
        body = f"{question.decode()}: yes, {key}".encode() if key == KEY else b"who?"
        self.send_response(200)
        self.send_header("set-cookie", "session=private")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def api() -> Iterator[ThreadingHTTPServer]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def author(tmp_path: Path) -> Author:
    author = Author(tmp_path)
    author.new("hi", "rust")
    author.append("src/lib.rs", TOOLS)
    author.append("plugin.toml", MANIFEST)
    return author


def test_http_is_recorded_once_without_secrets_and_replayed_offline(
    author: Author, api: ThreadingHTTPServer
) -> None:
    (author.folder / "tests.toml").write_text(
        f'config.site = "http://127.0.0.1:{api.server_port}"\n'
        '[[case]]\nname = "Asks once"\ntool = "ask"\narguments.question = "rain"\n'
        'result = "rain: yes, [redacted]"\n'
    )
    assert "set `API_KEY` in the environment" in author.fails("plugin test")
    assert "without --offline" in author.fails("plugin test --offline", API_KEY=KEY)
    assert 'and got "who?"' in author.fails("plugin test", API_KEY="a wrong key")
    assert "is a secret" in author.fails(f"plugin test --config API_KEY={KEY}")
    assert not (author.folder / "recordings").exists()
    assert "1 request recorded" in author.ok("plugin test", API_KEY=KEY)
    recording = (author.folder / "recordings/asks-once.json").read_text()
    assert "rain" in recording
    assert KEY not in recording
    assert "private" not in recording

    api.shutdown()
    api.server_close()
    assert "1 request replayed" in author.ok("plugin test")
    author.edit("tests.toml", '= "rain"', '= "snow"')
    failure = author.fails("plugin test")
    assert "/ask with this body" in failure
    assert "[stdout] asking" in failure
    author.edit("tests.toml", 'result = "rain: yes, [redacted]"', 'error = "127.0.0.1"')
    assert "nothing is recorded" in author.run("plugin test --record", API_KEY=KEY).stderr
    assert (author.folder / "recordings/asks-once.json").read_text() == recording


def test_dev_takes_secrets_from_the_environment_and_shows_logs_and_panics(
    author: Author, api: ThreadingHTTPServer
) -> None:
    site = f"site=http://127.0.0.1:{api.server_port}"
    with author.dev("--config", site, API_KEY=KEY) as terminal:
        assert f"--allow-host 127.0.0.1:{api.server_port}" in terminal.until("Running hi")
        assert author.call("hi_ask", {"question": "rain"}) == "rain: yes, [redacted]"
        terminal.until("[stdout] asking")
        author.run("call hi_crash", '{"index": 7}')
        printed = terminal.until("look_up")
        assert "src/lib.rs" in printed
        assert "the len is 2 but the index is 7" in printed
    assert json.loads(author.ok("secret list --json")) == {"secrets": []}
    assert "hi_ask" not in author.ok("tools")

    author.ok("secret set API_KEY --personal --host example.com")
    author.ok(f"enable hi --secret API_KEY --config {site}")
    assert "tenon disable hi" in author.fails("plugin dev")


def test_inspect_puts_what_is_asked_beside_what_is_imported(author: Author) -> None:
    author.append("plugin.toml", '\n[capabilities.tools]\nnames = ["time_*"]\nreason = "unused"\n')
    author.ok("plugin build")
    rows = [line.split() for line in author.ok("plugin inspect hi.wasm").splitlines()]
    assert ["network", "yes", "${config.site}", "to", "ask"] in rows
    assert ["tools", "no", "time_*", "unused"] in rows


def test_a_clone_builds_and_the_doc_comments_of_its_own_wit_are_kept(tmp_path: Path) -> None:
    author = Author(tmp_path)
    author.new("hi", "rust")
    (author.folder / ".tenon").rename(tmp_path / "not-committed")
    (author.folder / "wit").mkdir()
    (author.folder / "wit/hi.wit").write_text(
        "package my:hi;\nworld hi {\n  /// Gives the answer.\n  export answer: func() -> u32;\n}\n"
    )
    author.edit("Cargo.toml", "[dependencies]", '[dependencies]\nwit-bindgen = "0.61"')
    (author.folder / "src/lib.rs").write_text(
        "wit_bindgen::generate!();\nstruct Hi;\nexport!(Hi);\n"
        "impl Guest for Hi { fn answer() -> u32 { 42 } }\n"
    )
    author.ok("plugin build")
    assert "Gives the answer." in author.ok("run hi.wasm")
    author.edit("wit/hi.wit", "func()", "fun()")
    assert "hi.wit:4" in author.fails("plugin build")


def test_dev_leaves_a_signed_plugin_alone(publisher: Author) -> None:
    publisher.ok("plugin sign hello.wasm --new-key")
    with publisher.host():
        publisher.ok("plugin install hello.wasm")
        publisher.new("hello", "rust")
        assert "tenon plugin remove hello" in publisher.fails("plugin dev")
