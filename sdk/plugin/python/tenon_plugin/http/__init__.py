"""Blocking HTTP through the host.

A request reaches only the hosts of the grant. Any status is a response, redirects are not followed,
and bodies are not decompressed. A failed exchange is an `Error`.
"""

from collections.abc import Mapping
from typing import TypedDict, Unpack
from urllib.parse import urlencode

from .. import _host, _json
from ._error import Error, StatusError, Timeout
from ._exchange import exchange
from ._message import Response, Target

__all__ = ["Error", "Options", "Response", "StatusError", "Timeout", "get", "post", "request"]


class Options(TypedDict, total=False):
    """The keyword arguments of a request.

    Attributes:
        params: Added to the URL's query. A list repeats its key, and None leaves it out.
        json: The body, as JSON.
        form: The body, as the fields of a form.
        body: The body as it is. Text is sent as UTF-8.
        timeout: Seconds for the whole exchange. Without it, the call's own limit applies.
    """

    params: Mapping[str, object]
    headers: Mapping[str, str]
    json: object
    form: Mapping[str, object]
    body: bytes | str
    timeout: float | None


def get(url: str, **options: Unpack[Options]) -> Response:
    return request("GET", url, **options)


def post(url: str, **options: Unpack[Options]) -> Response:
    return request("POST", url, **options)


def request(method: str, url: str, **options: Unpack[Options]) -> Response:
    """Returns once the whole response has arrived."""
    if unknown := options.keys() - Options.__optional_keys__:
        known = ", ".join(sorted(Options.__optional_keys__))
        raise TypeError(f"a request has no option `{min(unknown)}`; it has {known}")
    method = method.upper()
    target = Target.parse(url, _encode_fields(options.get("params") or {}))
    body, headers = _content(options)
    for name, value in (options.get("headers") or {}).items():
        _host.expect(str, f"the header `{name}`", value)
        headers[name.lower()] = value
    if body or method in ("POST", "PUT", "PATCH"):
        headers["content-length"] = str(len(body))
    return exchange(method, target, headers, body, options.get("timeout"))


def _content(options: Options) -> tuple[bytes, dict[str, str]]:
    if len(options.keys() & {"json", "form", "body"}) > 1:
        raise TypeError("a request has only one of json, form and body")
    if "json" in options:
        return _json.dumps(options["json"]).encode(), {"content-type": "application/json"}
    if "form" in options:
        fields = _encode_fields(options["form"]).encode()
        return fields, {"content-type": "application/x-www-form-urlencoded"}
    body = options.get("body", b"")
    return body.encode() if isinstance(body, str) else bytes(memoryview(body)), {}


def _encode_fields(fields: Mapping[str, object]) -> str:
    return urlencode({key: value for key, value in fields.items() if value is not None}, doseq=True)
