"""Someone with a terminal, a folder of their own, and no checkout of Tenon."""

import json
import os
import queue
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

PATIENCE = 600
TENON = os.environ["TENON_BIN"]
Done = subprocess.CompletedProcess[str]


class Author:
    def __init__(self, home: Path) -> None:
        self.folder = home
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        self.environment = inherited | {
            "TENON_CACHE": os.environ["TENON_CACHE"],
            "TENON_DATA": str(home / "data"),
            "TENON_LISTEN": "127.0.0.1:0",
            "TENON_EXIT_WHEN_IDLE": "3s",
            "TENON_SIGNING_KEY": str(home / "cosign.key"),
            "COSIGN_PASSWORD": "sesame",
            "DOCKER_CONFIG": str(home / "docker"),
        }

    def new(self, name: str, language: str) -> None:
        self.ok(f"plugin new {name} --lang {language}")
        self.folder /= name

    def execute(self, *command: str | Path, stdin: str = "", **variables: str) -> Done:
        return subprocess.run(
            command,
            check=False,
            cwd=self.folder,
            env={**self.environment, **variables},
            capture_output=True,
            text=True,
            input=stdin,
            timeout=PATIENCE,
        )

    def run(self, line: str, *more: str, **variables: str) -> Done:
        return self.execute(TENON, *line.split(), *more, stdin="", **variables)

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

    def run_tool(self, tool: str, *flags: str, **arguments: object) -> Any:
        """The whole reply of sdk.wasm, or its error, with standard error beside it."""
        ran = self.run(f"run sdk.wasm {tool} --full --json", json.dumps(arguments), *flags)
        return json.loads(ran.stdout) | {"stderr": ran.stderr}

    def progress_of(self, tool: str) -> list[Any]:
        """What an MCP client is told while it calls `tool`."""
        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        call = {"name": tool, "_meta": {"progressToken": "t"}}
        messages: list[dict[str, object]] = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ]
        lines = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
        said = map(json.loads, self.execute(TENON, "mcp", stdin=lines).stdout.splitlines())
        reports = [it["params"] for it in said if it.get("method") == "notifications/progress"]
        return [(report["progress"], report["total"], report["message"]) for report in reports]

    @contextmanager
    def host(self, *flags: str) -> Iterator[None]:
        with self.background("serve", "--exit-when-idle=1h", *flags) as terminal:
            terminal.until("is listening")
            yield

    def dev(self, *flags: str, **variables: str) -> AbstractContextManager["Terminal"]:
        return self.background("plugin", "dev", *flags, **variables)

    @contextmanager
    def background(self, *words: str, **variables: str) -> Iterator["Terminal"]:
        """For a command that ends in good order at Ctrl-C."""
        with self.interrupted(*words, **variables) as terminal:
            yield terminal
        assert terminal.process.returncode == 0

    @contextmanager
    def interrupted(self, *words: str, **variables: str) -> Iterator["Terminal"]:
        with subprocess.Popen(
            [TENON, *words],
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


class Terminal:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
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
