"""What the host sends, as values and as errors."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx2

from ._retries import retry_after
from .errors import BY_CODE, ApiError, ConnectionFailedError, TenonError, UnexpectedAnswerError


def value_of(response: httpx2.Response) -> Any:
    if response.status_code == httpx2.codes.NO_CONTENT:
        return None
    try:
        return response.json()
    except ValueError:
        raise UnexpectedAnswerError(response.status_code, response.text) from None


def error_of(response: httpx2.Response) -> TenonError:
    status, text = response.status_code, response.text
    error = error_in(text, status) or UnexpectedAnswerError(status, text)
    error.retry_after = retry_after(response.headers.get("Retry-After", ""))
    return error


def error_in(text: str, status: int | None) -> ApiError | None:
    with suppress(ValueError):
        match failure := json.loads(text):
            case {"error": {"code": str(), "message": str()}}:
                return BY_CODE.get(failure["error"]["code"], ApiError)(failure, status)
    return None


@contextmanager
def connection_to(url: str) -> Iterator[None]:
    try:
        yield
    except httpx2.RequestError as cause:
        why = str(cause) or type(cause).__name__
        raise ConnectionFailedError(f"the connection to {url} failed: {why}") from cause
