"""The README's first jobs, from the unpacked archive, with no Rust and no Node.js."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from handshake import INITIALIZE
from hosts import http
from unpacked import ARCHIVE, Machine, unpack


@pytest.fixture(scope="module")
def root(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return unpack(tmp_path_factory.mktemp("archive"))


def test_the_checksum_is_the_archives() -> None:
    with ARCHIVE.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    assert Path(f"{ARCHIVE}.sha256").read_text() == f"{digest}  {ARCHIVE.name}\n"


def test_it_holds_the_manual_and_no_hidden_file(root: Path) -> None:
    assert f"{root.name}.tar.gz" == ARCHIVE.name
    held = sorted(path.name for path in root.iterdir())
    assert held == ["LICENSE", "README.md", "deploy", "docs", "tenon"]
    assert (root / "docs/deploy.md").is_file()
    assert list(root.rglob(".*")) == []


@pytest.mark.skipif(sys.platform != "linux", reason="ldd is Linux's")
def test_the_binary_needs_only_the_c_library(root: Path) -> None:
    needed = subprocess.check_output(["ldd", root / "tenon"], text=True)
    assert set(re.findall(r"(\S+)\.so\S* =>", needed)) <= {"libc", "libm", "libgcc_s"}


def test_it_serves_a_plugin_to_a_terminal_and_an_editor(root: Path, tmp_path: Path) -> None:
    machine = Machine(root, tmp_path)
    for program in ["cargo", "rustc", "node", "npm"]:
        assert not shutil.which(program, path=machine.variables["PATH"])
    shutil.copy(os.environ["WORD_COUNT_WASM"], tmp_path / "words.wasm")
    (tmp_path / "project").mkdir()
    (tmp_path / "project/notes.txt").write_text("a mortise and a tenon")
    assert "count" in machine.run("run", "words.wasm")

    with machine.serve() as url:
        machine.run("plugin", "install", "words.wasm")
        machine.run("enable", "words")
        assert machine.run("call", "words_count", '{"text": "one two three"}') == "3\n"
        assert "42" in machine.run("call", "run-js_run", '{"code": "6 * 7"}')
        assert "0 failures" in machine.run("doctor")
        assert "<script" in http.get(f"{url}/console/").text

        entry = json.loads(machine.run("mcp", "--dir", "project", "--print-config"))
        [server] = entry["mcpServers"].values()
        assert Path(server["command"]) == root / "tenon"
        with machine.start(*server["args"]) as editor:
            ask(editor, "initialize", INITIALIZE["params"])
            read = {"name": "files_read", "arguments": {"path": "notes.txt"}}
            assert "a mortise and a tenon" in ask(editor, "tools/call", read)["content"][0]["text"]

    with machine.serve():
        assert machine.run("call", "words_count", '{"text": "still here"}') == "2\n"


def ask(editor: subprocess.Popen[str], method: str, params: Any) -> Any:
    assert editor.stdin
    assert editor.stdout
    request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
    print(json.dumps(request), file=editor.stdin, flush=True)
    replies = (json.loads(line) for line in editor.stdout)
    return next(reply for reply in replies if reply.get("id") == method)["result"]
