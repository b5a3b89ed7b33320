"""What the chat model answers."""

import json
import re
from typing import Any

QUESTION = "What is the capital of France?"
ANSWER = "The capital is the city of Paris."
REQUEST = "Please tell me a story."
UNCLEAR = "I did not understand."
STORY = (
    "There was once a little house by the river. "
    "An old woman lived in it with three cats and a dog, and every morning she walked to town. "
    "She bought bread and milk, and talked to all the people that she met on the long way home. "
    "The winter came early that year, and the snow lay deep on the fields for many weeks. "
    "In the spring she found an elephant in her garden."
)


def words(text: str) -> list[str]:
    return re.findall(r"[a-z']+", text.lower())


def reply(messages: list[Any]) -> dict[str, Any]:
    content = messages[-1]["content"]
    said = content if isinstance(content, str) else " ".join(part["text"] for part in content)
    if messages[-1]["role"] == "tool":
        return {"content": f"The tool gave {said}"}
    if "volume" in said:
        function = {"name": "device_set_volume", "arguments": json.dumps({"percent": 30})}
        return {"tool_calls": [{"index": 0, "id": "c1", "type": "function", "function": function}]}
    if "story" in said.lower():
        return {"content": STORY}
    return {"content": ANSWER if "france" in said.lower() else UNCLEAR}
