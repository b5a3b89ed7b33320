"""What a request can raise. Each `code` of the host has a class."""

from typing import Any

from . import types


class TenonError(Exception):
    """The base of all that are here."""

    retry_after: float | None = None
    """The seconds that the answer said to wait."""


class ConnectionFailedError(TenonError):
    """No answer came, or only part of one. The request may have had its effect."""


class UnexpectedAnswerError(TenonError):
    """The answer is not in the host's format, as when it is a proxy's."""

    def __init__(self, status: int, body: str) -> None:
        super().__init__(status, body)
        self.status, self.body = status, body

    def __str__(self) -> str:
        return f"an answer with the status {self.status} is not Tenon's: {self.body[:200]!r}"


class ApiError(TenonError):
    """The host's own error. A code that this release does not know has no class but this."""

    def __init__(self, failure: types.Failure, status: int | None) -> None:
        super().__init__(failure, status)
        self.detail = failure["error"]
        self.code = self.detail["code"]
        self.message = self.detail["message"]
        self.hint = self.detail.get("hint")
        self.reason = self.detail.get("reason")
        self.status = status
        """None for an error that ended a stream."""
        self.logs = failure.get("logs") or []
        """What the tool printed, where the call asked for that."""

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class InvalidArgumentsError(ApiError):
    """The message names the field."""


class InvalidComponentError(ApiError):
    """The upload is not a plugin that the host can run."""


class UnauthorizedError(ApiError):
    """The token is unknown, expired or revoked."""


class ForbiddenError(ApiError):
    """The token's rights, or the workspace's policy, do not allow it."""


class ApprovalRequiredError(ApiError):
    """Repeat the call once an admin has approved it."""

    @property
    def approval(self) -> str:
        """The id of the request that waits."""
        return self.detail.get("approval") or ""


class NotFoundError(ApiError):
    """It does not exist, or is not this token's to see."""


class MethodNotAllowedError(ApiError):
    """The route takes other methods."""


class ConflictError(ApiError):
    """A name is taken, or the thing is not in a state for that."""


class TooLargeError(ApiError):
    """The message names the limit."""


class RangeNotSatisfiableError(ApiError):
    """The range lies outside the file."""


class ToolFailedError(ApiError):
    """The tool ran, and `reason` says how it failed."""

    @property
    def value(self) -> Any:
        """The `err` of a function that returns a WIT `result`."""
        return self.detail.get("value")


class TooManyCallsError(ApiError):
    """The workspace is at a quota."""


class UnavailableError(ApiError):
    """The host is full, or a plugin could not be loaded."""


class InternalError(ApiError):
    """A fault of the host or its machine."""


BY_CODE: dict[types.Code, type[ApiError]] = {
    "approval_required": ApprovalRequiredError,
    "conflict": ConflictError,
    "forbidden": ForbiddenError,
    "internal": InternalError,
    "invalid_arguments": InvalidArgumentsError,
    "invalid_component": InvalidComponentError,
    "method_not_allowed": MethodNotAllowedError,
    "not_found": NotFoundError,
    "range_not_satisfiable": RangeNotSatisfiableError,
    "too_large": TooLargeError,
    "too_many_calls": TooManyCallsError,
    "tool_failed": ToolFailedError,
    "unauthorized": UnauthorizedError,
    "unavailable": UnavailableError,
}
