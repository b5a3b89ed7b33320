"""Making messages, and reading them."""

from base64 import b64encode
from pathlib import Path

from . import types


def attachment(
    file: str | Path, data: bytes | None = None, *, mime_type: str | None = None
) -> types.Attachment:
    """The file at that path, or else `data` under that name. The type follows from the name."""
    path = Path(file)
    encoded = b64encode(path.read_bytes() if data is None else data).decode()
    return {"name": path.name, "mime_type": mime_type, "data": encoded}


def text_of(message: types.ThreadMessage) -> str:
    """What it says, without reasoning, calls or results."""
    return "".join(
        part["text"]
        for part in message["parts"]
        if part["type"] == "text" or part["type"] == "refusal"
    )


def reasoning_of(message: types.ThreadMessage) -> str:
    return "".join(part["text"] for part in message["parts"] if part["type"] == "reasoning")
