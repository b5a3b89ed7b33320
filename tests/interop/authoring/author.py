"""Someone with a terminal, a folder of their own, and no checkout of Tenon."""

import json
import os
import queue
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PATIENCE = 600


class Author:
    def __init__(self, home: Path) -> None:
        self.folder = home
        own = {"TENON_DATA": str(home / "data"), "TENON_LISTEN": "127.0.0.1:0"}
        self.environment = {**os.environ, **own, "TENON_EXIT_WHEN_IDLE": "3s"}

    def new(self, name: str, language: str) -> None:
        self.ok(f"plugin new {name} --lang {language}")
        self.folder /= name

    def run(self, line: str, *more: str, **variables: str) -> subprocess.CompletedProcess[str]:
        command = [os.environ["TENON_BIN"], *line.split(), *more]
        environment = {**self.environment, **variables}
        return subprocess.run(
            command,
            check=False,
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            input="",
        )

    def ok(self, line: str, *more: str, **variables: str) -> str:
        ran = self.run(line, *more, **variables)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def fails(self, line: str, **variables: str) -> str:
        """Gives all that it printed."""
        ran = self.run(line, **variables)
        assert ran.returncode == 1, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    def call(self, tool: str, arguments: Any) -> Any:
        return json.loads(self.ok(f"call {tool}", json.dumps(arguments)))

    def edit(self, path: str, old: str, new: str) -> None:
        file = self.folder / path
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def append(self, path: str, text: str) -> None:
        file = self.folder / path
        file.write_text(file.read_text() + text)

    @contextmanager
    def dev(self, *flags: str, **variables: str) -> Iterator["Terminal"]:
        with subprocess.Popen(
            [os.environ["TENON_BIN"], "plugin", "dev", *flags],
            cwd=self.folder,
            env={**self.environment, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            try:
                yield Terminal(process)
            finally:
                process.send_signal(signal.SIGINT)
        assert process.returncode == 0


class Terminal:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.lines: queue.Queue[str | None] = queue.Queue()

        def read() -> None:
            for line in process.stdout or []:
                self.lines.put(line)
            self.lines.put(None)

        threading.Thread(target=read, daemon=True).start()

    def until(self, words: str) -> str:
        """Gives what is printed up to the line that has `words`."""
        printed = ""
        while words not in printed:
            line = self.lines.get(timeout=PATIENCE)
            assert line is not None, f"it ended before {words!r}:\n{printed}"
            printed += line
        return printed
