"""Each function with `@tool` is a tool. Its types and its docstring are what a model sees."""

from tenon_plugin import config, tool


@tool(read_only=True)
def greet(name: str) -> str:
    """Greets someone by name.

    Args:
        name: Whom to greet.
    """
    greeting = config.require("greeting")
    return f"{greeting}, {name}!"
