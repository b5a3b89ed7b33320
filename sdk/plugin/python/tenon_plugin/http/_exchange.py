"""One exchange over `wasi:http`.

The host traps if a resource is dropped before one that came from it, so `with` sets the order.
"""

from typing import Any

from .._host import Refusal, attempt, interface
from ._error import Error, Timeout, explain
from ._message import Response, Target

_CHUNK = 64 * 1024
_NEVER = 2**64 - 1


class _Deadline:
    def __init__(self, server: str, seconds: float | None) -> None:
        self._server = server
        self._clock = interface("monotonic_clock")
        end = _NEVER if seconds is None else self._clock.now() + max(seconds, 0) * 1e9
        self._instant = int(min(end, _NEVER))

    def wait(self, source: Any) -> None:
        with source.subscribe() as event:
            if self._instant == _NEVER:
                interface("poll").poll([event])
                return
            # The clock is asked first, since a fast stream is ready every time.
            if self._clock.now() < self._instant:
                with self._clock.subscribe_instant(self._instant) as alarm:
                    if 0 in interface("poll").poll([event, alarm]):
                        return
        raise Timeout(self._server)


def exchange(
    method: str, target: Target, headers: dict[str, str], body: bytes, timeout: float | None
) -> Response:
    deadline = _Deadline(target.server, timeout)
    request = _outgoing(method, target, headers)
    sink = request.body() if body else None
    try:
        with attempt(interface("outgoing_handler").handle, request, None) as pending:
            if sink is not None:
                _upload(body, sink, deadline)
            deadline.wait(pending)
            outcome = pending.get().value
        if type(outcome).__name__ == "Err":
            raise Refusal(outcome.value)
        with outcome.value as response:
            received = _headers(response)
            content = _download(response, deadline)
            return Response(response.status(), received, content, target.server)
    except Refusal as refusal:
        raise explain(target.server, refusal.value) from None


def _outgoing(method: str, target: Target, headers: dict[str, str]) -> Any:
    types = interface("types")
    fields = types.Fields()
    for name, value in headers.items():
        try:
            attempt(fields.append, name, value.encode())
        except Refusal as refusal:
            if refusal.case == "Forbidden":
                raise Error(f"the host sets the header `{name}` itself; leave it out") from None
            raise Error(f"the header `{name}` is invalid") from None
    request = types.OutgoingRequest(fields)
    known = getattr(types, f"Method_{method.title()}", None) if method != "OTHER" else None
    try:
        attempt(request.set_method, known() if known else types.Method_Other(method))
        attempt(request.set_scheme, getattr(types, f"Scheme_{target.scheme.title()}")())
        attempt(request.set_authority, target.server)
        attempt(request.set_path_with_query, target.path)
    except Refusal:
        raise Error(f"the method or the URL of `{method} {target.server}` is invalid") from None
    return request


def _upload(content: bytes, sink: Any, deadline: _Deadline) -> None:
    try:
        with sink.write() as stream:
            sent = 0
            while sent < len(content):
                deadline.wait(stream)
                chunk = content[sent : sent + attempt(stream.check_write)]
                attempt(stream.write, chunk)
                sent += len(chunk)
        attempt(interface("types").OutgoingBody.finish, sink, None)
    except Refusal:
        # If the other side stops listening, its response tells why.
        return


def _headers(response: Any) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    with response.headers() as fields:
        for name, value in fields.entries():
            values.setdefault(name.lower(), []).append(value.decode(errors="replace"))
    return {name: ", ".join(each) for name, each in values.items()}


def _download(response: Any, deadline: _Deadline) -> bytes:
    chunks = []
    with response.consume() as body, body.stream() as stream:
        try:
            while True:
                deadline.wait(stream)
                chunks.append(attempt(stream.read, _CHUNK))
        except Refusal as refusal:
            if refusal.case == "Closed":
                return b"".join(chunks)
            types = interface("types")
            code = types.http_error_code(refusal.value.value)
            raise Refusal(code or types.ErrorCode_HttpResponseIncomplete()) from None
