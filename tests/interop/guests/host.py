"""The host that `cargo xtask interop` started, as an operator and a member reach it."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import jsonschema

workspace = httpx2.Client(
    base_url=f"{os.environ['HOST_URL']}/v1/workspaces/default",
    headers={"Authorization": f"Bearer {os.environ['MEMBER_TOKEN']}"},
    timeout=60,
    trust_env=False,
)


def tenon(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs the command line, which must succeed."""
    command = [os.environ["TENON_BIN"], *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    return done


@dataclass(frozen=True)
class Plugin:
    name: str
    component: Path

    @classmethod
    def install(cls, component: Path) -> "Plugin":
        """Installs it under the file's name, and enables it with no grant."""
        tenon("plugin", "install", component, "--name", component.stem)
        tenon("enable", component.stem)
        return cls(component.stem, component)

    def tools(self) -> dict[str, Any]:
        """Its tools, by the name of the function."""
        listed = workspace.get("/tools").raise_for_status().json()["tools"]
        prefix = f"{self.name}_"
        return {t["name"].removeprefix(prefix): t for t in listed if t["name"].startswith(prefix)}

    def post(self, function: str, /, **arguments: object) -> httpx2.Response:
        path = f"/tools/{self.name}_{function}"
        return workspace.post(path, params={"logs": True}, json=arguments)

    def call(self, function: str, /, **arguments: object) -> Any:
        """The result of a call that must succeed and agree with the tool's schemas."""
        reply = self.post(function, **arguments)
        assert reply.status_code == 200, reply.text
        tool, result = self.tools()[function], reply.json()["result"]
        jsonschema.validate(arguments, tool["input_schema"])
        if tool.get("output_schema"):
            jsonschema.validate(result, tool["output_schema"])
        return result

    def fail(self, status: int, function: str, /, **arguments: object) -> Any:
        """The error of a call that must end with `status`."""
        reply = self.post(function, **arguments)
        assert reply.status_code == status, reply.text
        return reply.json()["error"]
