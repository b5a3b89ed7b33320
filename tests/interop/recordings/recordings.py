"""The recordings in the folder that `cargo xtask interop` names. Its README gives their format."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROVIDERS = {
    "anthropic": "anthropic",
    "gemini": "gemini",
    "openai-chat": "openai",
    "openai-responses": "openai-responses",
}


@dataclass(frozen=True)
class Exchange:
    request: Any
    status: int
    headers: dict[str, str]
    body: str
    expected: Any

    def events(self) -> list[Any]:
        """The JSON objects of the reply, however they are framed."""
        if self.body.lstrip().startswith(("{", "[")):
            whole = json.loads(self.body)
            return whole if isinstance(whole, list) else [whole]
        return [json.loads(data) for data in re.findall(r"^data: ?(\{.*)", self.body, re.MULTILINE)]


@dataclass(frozen=True)
class Recording:
    name: str
    covers: str
    exchanges: list[Exchange]

    @property
    def provider(self) -> str:
        folder, file = self.name.split("/")
        if folder == "other":
            return "gemini" if file.startswith("gemini") else "openai"
        return PROVIDERS[folder]

    @property
    def model(self) -> str:
        return str((self.exchanges[0].request or {}).get("model", "recorded"))

    @property
    def kind(self) -> str:
        expected = self.exchanges[0].expected
        if "error" in expected:
            return "http-error"
        if "finish" in expected:
            return "failure" if expected["finish"] == "error" else "answer"
        return "embeddings" if "vectors" in expected else "transcript"


def of_kind(kind: str) -> list[Recording]:
    found = [recording for recording in map(load, FILES) if recording.kind == kind]
    assert found, f"no recording is of the kind {kind}"
    return found


def name_of(recording: Recording) -> str:
    return recording.name


def load(file: Path) -> Recording:
    content = json.loads(file.read_bytes())
    exchanges = [Exchange(**exchange) for exchange in content["exchanges"]]
    return Recording(f"{file.parent.name}/{file.stem}", content["covers"], exchanges)


FILES = sorted(Path(os.environ["RECORDINGS"]).glob("*/*.json"))
