"""Sends one request, and holds its reply to the document."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

import requests
import schemathesis
from isolation import Pins
from samples import Sample
from schemathesis.checks import not_a_server_error
from schemathesis.core import NotSet
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from host import Host

EVENTS = "text/event-stream"
# Seconds of silence after which a stream that never ends has said what it has to say.
SILENCE = 0.1

schemathesis.serializer.alias(["application/wasm", "application/sdp"], "application/octet-stream")


def no_server_error(context: Any, response: Any, case: Any) -> bool | None:
    """Schemathesis would take a 101 for one."""
    return None if response.status_code == 101 else not_a_server_error(context, response, case)


CHECKS: list[Any] = [
    no_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


def load(document: Any, url: str) -> Any:
    document = deepcopy(document)
    for operation in (it for item in document["paths"].values() for it in item.values()):
        responses = operation["responses"]
        # As `default`, it would let any status pass.
        responses["4XX"] = responses["5XX"] = responses.pop("default")
        for response in responses.values():
            if events := response.get("content", {}).get(EVENTS):
                events["schema"] = whole_event(events["schema"])
    # None of its fields is required, so any wrong event would pass for one.
    document["components"]["schemas"]["Delta"]["additionalProperties"] = False
    schema = schemathesis.openapi.from_dict(document)
    schema.config.update(base_url=url)
    schema.config.generation.update(with_security_parameters=False)
    return schema


def whole_event(data: Any) -> Any:
    """OpenAPI 3.1 has no way to describe an event, so the document describes its data."""
    if data.get("type") == "string":
        return {"type": "object"}
    text = {"type": "string", "contentMediaType": "application/json", "contentSchema": data}
    return {"type": "object", "properties": {"data": text}}


def exchange(host: Host, pins: Pins, operation: Any, request: Sample) -> tuple[int, str | None]:
    """Gives the status, and what is wrong with the reply."""
    has_body = not isinstance(request.body, NotSet)
    media_type = next(iter(operation.get_request_payload_content_types()), None)
    case = operation.Case(
        path_parameters=dict(request.path),
        query=pins.query(request.query),
        headers={"Authorization": f"Bearer {host.token}", **request.headers},
        body=pins.body(request.body),
        media_type=media_type if has_body else None,
    )
    with host.send(**case.as_transport_kwargs()) as reply:
        reply._content = read(reply)
    try:
        case.validate_response(reply, checks=CHECKS)
    except FailureGroup as failures:
        return reply.status_code, failures.message.replace(host.token, "TOKEN")
    return reply.status_code, None


def read(reply: requests.Response) -> bytes:
    if reply.status_code == 101:
        reply.raw.connection.close()
        return b""
    # A stream that answers a POST has to end.
    if reply.request.method != "GET" or EVENTS not in reply.headers.get("Content-Type", ""):
        return reply.content
    reply.raw.connection.sock.settimeout(SILENCE)
    received = b""
    with suppress(requests.ConnectionError):
        for chunk in reply.iter_content(None):
            received += chunk
    return received
