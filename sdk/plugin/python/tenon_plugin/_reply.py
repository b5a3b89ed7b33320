"""What a tool returns: a value for programs, and parts for models and people."""

from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Media:
    """An image, a sound or any other file."""

    mime_type: str
    data: bytes
    name: str | None = None

    def __post_init__(self) -> None:
        # The bindings would trap on a wrong type, with no word of where it came from.
        kinds = [(self.mime_type, str), (self.data, bytes), (self.name or "", str)]
        if not all(isinstance(value, kind) for value, kind in kinds):
            raise TypeError("Media takes a MIME type, bytes and an optional name")


class Reply(Generic[T]):
    """A value with texts, images or files beside it. Over MCP, texts are shown in its place."""

    def __init__(self, value: T, *parts: str | Media) -> None:
        if not all(isinstance(part, str | Media) for part in parts):
            raise TypeError("each part of a Reply is a str or a Media")
        self.value = value
        self.parts = parts
