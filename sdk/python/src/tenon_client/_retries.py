"""When a request may be sent again, and how soon."""

import random
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx2

from .errors import ApiError, ConnectionFailedError, TenonError, UnexpectedAnswerError

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 5.0
# A refusal that asks for more is raised: its caller may have better things to do than wait.
LONGEST_REFUSAL = 60.0

NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
PASSING = (429, 502, 503, 504)


def is_passing(error: TenonError) -> bool:
    """Whether the same request could succeed later."""
    if isinstance(error, ApiError | UnexpectedAnswerError):
        return error.status in PASSING
    return isinstance(error, ConnectionFailedError)


def had_no_effect(error: TenonError) -> bool:
    """Not so a 503, which a tool also gets when the host runs out of memory in mid-call."""
    if isinstance(error, ApiError | UnexpectedAnswerError):
        return error.status == httpx2.codes.TOO_MANY_REQUESTS and error.retry_after is not None
    return isinstance(error.__cause__, NEVER_SENT)


def pause_after(error: TenonError, failures: int) -> float:
    """Spread out, so that the clients of a host that has restarted do not all return at once."""
    longest = min(FIRST_PAUSE * 2.0 ** min(failures, 16), LONGEST_PAUSE)
    return max(error.retry_after or 0, random.uniform(longest / 2, longest))


def retry_after(header: str) -> float | None:
    """The seconds that a `Retry-After` asks for, by a number or by a date."""
    if header.isascii() and header.isdigit():
        return float(header)
    try:
        date = parsedate_to_datetime(header)
        return max(0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    except (ValueError, OverflowError):
        return None
