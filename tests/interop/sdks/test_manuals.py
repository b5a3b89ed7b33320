"""The manuals' examples, as they stand there."""

import os
import re
from pathlib import Path

import toolchains

from host import Host
from model import USUAL_REPLY
from stage import staged


def examples(page: str, language: str) -> list[str]:
    manual = Path(os.environ["DOCS"], page).read_text()
    return re.findall(rf"^```(?:{language})\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)


def first_example(page: str, language: str, file: Path, most_lines: int = 10) -> Path:
    code = examples(page, language)[0]
    assert len([line for line in code.splitlines() if line.strip()]) <= most_lines
    file.write_text(code)
    return file


def check_chat(host: Host, *command: str | Path) -> None:
    with staged(host, "default") as stage:
        done = stage.run(*command)
    assert (done.returncode, done.stdout.strip()) == (0, USUAL_REPLY), done.stderr
    assert [seen.fate for seen in stage.proxy.saw("GET", "/events")] == ["cut", 200]


def test_the_python_chat_prints_the_reply(host: Host, python: Path, tmp_path: Path) -> None:
    check_chat(host, python, first_example("client-python.md", "python", tmp_path / "chat.py"))


def test_the_typescript_chat_prints_the_reply(host: Host, node_project: Path) -> None:
    example = first_example("client-typescript.md", "ts|typescript", node_project / "chat.mts")
    check_chat(host, "node", example)


def test_the_go_chat_prints_the_reply(host: Host, go_project: Path) -> None:
    (go_project / "chat").mkdir()
    first_example("client-go.md", "go", go_project / "chat/main.go", most_lines=30)
    check_chat(host, toolchains.build_go(go_project, "chat"))


def test_the_dart_chat_prints_the_reply(host: Host, dart_project: Path) -> None:
    example = first_example("client-dart.md", "dart", dart_project / "bin/chat.dart", most_lines=12)
    check_chat(host, "dart", "run", example)


def test_all_python_examples_run_in_order(host: Host, python: Path) -> None:
    host.tenon("policy", "ask", "time_add")
    host.tenon("enable", "knowledge", "--yes")
    with staged(host, "default") as stage:
        stage.variables["TENON_TOKEN"] = stage.variables["TENON_ADMIN_TOKEN"]
        done = stage.run(python, "-c", "\n".join(examples("client-python.md", "python")))
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(USUAL_REPLY * 2)
    printed = set(done.stdout.splitlines())
    assert {"Oak", "completed", "Clamp it overnight.", "end-user:user-42"} <= printed
    assert [seen.fate for seen in stage.proxy.saw("POST", "/approve")] == [200]
