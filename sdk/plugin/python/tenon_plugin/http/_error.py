"""Says why an exchange failed."""

from .. import _host
from .._failure import ToolError

_TIMEOUTS = "ConnectionTimeout ConnectionReadTimeout ConnectionWriteTimeout HttpResponseTimeout"
# Each message, with the cases of WASI's `error-code` that it stands for.
_CAUSES = {
    "network access to {} is not granted": "HttpRequestDenied",
    "{} has a private address, which is not granted": "DestinationIpProhibited",
    "cannot look up {}; check its spelling": "DnsTimeout DnsError DestinationNotFound",
    "cannot connect to {}": "ConnectionRefused DestinationUnavailable DestinationIpUnroutable",
    "the certificate of {} is not trusted": "TlsCertificateError",
    "TLS with {} failed": "TlsProtocolError TlsAlertReceived",
    "the response of {} broke off or is not valid HTTP": (
        "ConnectionTerminated HttpResponseIncomplete HttpProtocolError"
    ),
    "the request to {} is larger than the host allows": "HttpRequestBodySize",
    "the response of {} is larger than the host allows": "HttpResponseBodySize",
}


class Error(ToolError):
    """A request that failed. The message names only the server, since a URL may hold a key."""


class Timeout(Error):
    def __init__(self, server: str) -> None:
        super().__init__(f"the request to {server} timed out")


class StatusError(Error):
    """From `Response.raise_for_status`."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def explain(server: str, code: object) -> Error:
    case = _host.case_of(code)
    if case in _TIMEOUTS.split():
        return Timeout(server)
    for message, cases in _CAUSES.items():
        if case in cases.split():
            return Error(message.format(server))
    detail = getattr(code, "value", None)
    return Error(f"the request to {server} failed: {detail if isinstance(detail, str) else case}")
