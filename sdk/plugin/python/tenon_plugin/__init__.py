"""Tenon's plugin SDK: a typed, documented function is a tool."""

from . import config, http, kv, log, progress, tools
from ._failure import InvalidArguments, ToolError
from ._registry import tool
from ._reply import Media, Reply

__all__ = [
    "InvalidArguments",
    "Media",
    "Reply",
    "ToolError",
    "config",
    "http",
    "kv",
    "log",
    "progress",
    "tool",
    "tools",
]
