"""A client for Tenon, the plugin host for AI agents. Begin with `Tenon` or `AsyncTenon`."""

from . import errors, types
from ._modes import Async, Sync
from .agents import Agent
from .client import AsyncTenon, Tenon
from .errors import ApiError, TenonError
from .events import Event
from .messages import attachment, text_of
from .projects import Project
from .services import Service
from .threads import Thread
from .workspace import Workspace

__all__ = [
    "Agent",
    "ApiError",
    "Async",
    "AsyncTenon",
    "Event",
    "Project",
    "Service",
    "Sync",
    "Tenon",
    "TenonError",
    "Thread",
    "Workspace",
    "attachment",
    "errors",
    "text_of",
    "types",
]
