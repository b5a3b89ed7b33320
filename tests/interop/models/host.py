"""The host that `cargo xtask interop` started, as an operator and a member reach it."""

import os
import subprocess
import uuid
from functools import cache

from openai import DefaultHttpxClient, OpenAI

client = OpenAI(
    base_url=f"{os.environ['HOST_URL']}/v1/workspaces/default/openai",
    api_key=os.environ["MEMBER_TOKEN"],
    max_retries=0,
    timeout=60,
    http_client=DefaultHttpxClient(trust_env=False),
    # Without this the client takes a reply that lacks a field, and fails where it is used.
    _strict_response_validation=True,
)


def tenon(*arguments: str) -> str:
    """Runs the command line, which must succeed."""
    command = [os.environ["TENON_BIN"], *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def add_model(model: str, origin: str, *options: str) -> str:
    """Under a new name, so that no test sees another's usage or trips its circuit breaker."""
    name = f"{model}-{uuid.uuid4().hex[:8]}"
    upstream = ["--provider", "openai", "--model", model, "--base-url", f"{origin}/v1"]
    tenon("model", "add", name, *upstream, "--retries", "0", *options)
    return name


def scripted(behaviour: str, *options: str) -> str:
    """A model that behaves as script.py says."""
    return add_model(behaviour, os.environ["UPSTREAM_URL"], "--secret", "UPSTREAM_KEY", *options)


@cache
def plain() -> str:
    return scripted("plain")
