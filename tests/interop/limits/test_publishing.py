"""The limit of docs/publishing.md."""

import hashlib
import json
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from scripted import Answer, Scripted

from components import component
from host_process import HostProcess
from stated import Stated
from upstream import running

NESTING = Stated("publishing.md | text | nest 4 deep")


def pull(folder: Path, depth: int) -> CompletedProcess[str]:
    stored: dict[str, bytes] = {}

    def store(media_type: str, content: bytes) -> Any:
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        stored[digest] = stored["latest"] = content
        return {"mediaType": media_type, "digest": digest, "size": len(content)}

    def manifest(kind: str, **fields: Any) -> Any:
        media_type = f"application/vnd.oci.image.{kind}.v1+json"
        text = json.dumps({"schemaVersion": 2, "mediaType": media_type, **fields})
        platform = {"architecture": "wasm", "os": "wasip2"}
        return store(media_type, text.encode()) | {"platform": platform}

    config = store("application/vnd.wasm.config.v0+json", b"{}")
    entry = manifest("manifest", config=config, layers=[store("application/wasm", component())])
    for _ in range(depth):
        entry = manifest("index", manifests=[entry])
    with running(Scripted(lambda it: Answer(stored.get(it.path.split("/")[-1], b"{}")))) as server:
        command = HostProcess(folder, {"HOME": str(folder), "DOCKER_CONFIG": str(folder)})
        return command.run("plugin", "inspect", f"oci://{server.address}/app:latest")


def test_indexes_nest_only_so_deep(tmp_path: Path) -> None:
    within, past = (pull(tmp_path, NESTING.number + more) for more in [0, 1])
    assert within.returncode == 0, within.stderr
    assert past.returncode
    assert f"more than {NESTING.number} deep" in past.stderr
