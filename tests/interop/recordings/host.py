"""The host that `cargo xtask interop` started, as an operator and a member reach it."""

import json
import os
import subprocess
import time
import uuid
from typing import Any

import httpx2

gateway = httpx2.Client(
    base_url=f"{os.environ['HOST_URL']}/v1/workspaces/default/openai",
    headers={"Authorization": f"Bearer {os.environ['MEMBER_TOKEN']}"},
    timeout=60,
    trust_env=False,
)


def tenon(*arguments: str, stdin: str = "") -> str:
    """Runs the command line, which must succeed."""
    command = [os.environ["TENON_BIN"], *arguments]
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def add_model(provider: str, model: str, address: str, secret: str | None) -> str:
    """Under a new name, so that no test sees another's usage or trips its circuit breaker."""
    name = f"m-{uuid.uuid4().hex[:12]}"
    url = f"http://{address}/v1" if provider.startswith("openai") else f"http://{address}"
    options = ["--provider", provider, "--model", model, "--base-url", url, "--retries", "0"]
    tenon("model", "add", name, *options, *(["--secret", secret] if secret else []))
    return name


def booked(model: str) -> Any:
    """The model's row of `tenon usage`, which may be written after the reply."""
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        for row in json.loads(tenon("usage", "--json"))["rows"]:
            if row["model"] == model:
                return row
        time.sleep(0.05)
    raise AssertionError(f"no usage was booked for {model}")
