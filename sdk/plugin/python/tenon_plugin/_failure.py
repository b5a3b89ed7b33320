"""The exceptions whose message is written for the caller."""


class ToolError(Exception):
    """Fails the call with this message. Any other exception also shows the name of its type."""


class InvalidArguments(ToolError):
    """The caller sent something that the schema allows and the tool does not."""
