"""Calls other tools of the workspace, as far as the grant lists them."""

import json
from collections.abc import Mapping
from typing import Any

from . import _host, _json
from ._failure import ToolError


class CallError(ToolError):
    """`code` is as in the HTTP API: `forbidden`, `invalid_arguments`, `tool_failed` and so on."""

    def __init__(self, tool: str, code: str, message: str) -> None:
        super().__init__(f"{tool} failed ({code}): {message}")
        self.tool = tool
        self.code = code
        self.message = message


def call(tool: str, arguments: Mapping[str, object] | None = None) -> Any:
    """Calls a tool by its full name, such as `time_now`, within the rest of this call's time."""
    _host.expect(str, "a tool's name", tool)
    host = _host.interface("tools")
    try:
        return json.loads(_host.attempt(host.call, tool, _json.dumps(dict(arguments or {}))))
    except _host.Refusal as refusal:
        raise CallError(tool, refusal.value.code, refusal.value.message) from None
