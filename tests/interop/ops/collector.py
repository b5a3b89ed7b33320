"""Reads what an OTLP receiver has been sent, with OpenTelemetry's own types."""

import base64
import json
import secrets
from dataclasses import dataclass, field
from typing import Any

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue
from opentelemetry.proto.trace.v1 import trace_pb2

from host_process import eventually
from outside import Request, Server

IDS = ("traceId", "spanId", "parentSpanId")


@dataclass
class Caller:
    """A client's own span."""

    trace: str = field(default_factory=lambda: secrets.token_hex(16))
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    def fields(self, flags: str = "01") -> dict[str, str]:
        return {"traceparent": f"00-{self.trace}-{self.id}-{flags}"}


class Span:
    def __init__(self, raw: trace_pb2.Span, resource: dict[str, Any]) -> None:
        self.raw, self.resource, self.name = raw, resource, raw.name
        self.trace, self.id = raw.trace_id.hex(), raw.span_id.hex()
        self.parent = raw.parent_span_id.hex()
        self.kind = trace_pb2.Span.SpanKind.Name(raw.kind).removeprefix("SPAN_KIND_")
        self.has_failed = raw.status.code == trace_pb2.Status.STATUS_CODE_ERROR
        self.attributes = {it.key: plain(it.value) for it in raw.attributes}
        assert len(self.attributes) == len(raw.attributes), f"{raw.name} repeats an attribute"
        assert self.has_failed == ("error.type" in self.attributes), raw

    def check(self, kind: str, attributes: dict[str, Any]) -> None:
        assert (self.kind, {it: self.attributes.get(it) for it in attributes}) == (kind, attributes)


def plain(value: AnyValue) -> Any:
    if value.HasField("array_value"):
        return [plain(item) for item in value.array_value.values]
    return getattr(value, str(value.WhichOneof("value")))


def decode(request: Request) -> ExportTraceServiceRequest:
    if request.headers["content-type"] == "application/x-protobuf":
        return ExportTraceServiceRequest.FromString(request.body)

    # OTLP's JSON differs from protobuf's only in writing ids as hex.
    def with_base64_ids(fields: dict[str, Any]) -> dict[str, Any]:
        ids = {
            it: base64.b64encode(bytes.fromhex(fields[it])).decode() for it in IDS if it in fields
        }
        return fields | ids

    batch = json.loads(request.body, object_hook=with_base64_ids)
    return json_format.ParseDict(batch, ExportTraceServiceRequest())


def all_spans(receiver: Server) -> list[Span]:
    """In the order of their starts."""
    spans = [
        Span(span, {it.key: plain(it.value) for it in group.resource.attributes})
        for request in list(receiver.requests)
        for group in decode(request).resource_spans
        for scope in group.scope_spans
        for span in scope.spans
    ]
    return sorted(spans, key=lambda span: span.raw.start_time_unix_nano)


def outline(spans: list[Span], parent: str) -> list[str]:
    """The names beneath `parent`, each indented by its depth."""
    children = [span for span in spans if span.parent == parent]
    return [
        line for it in children for line in [it.name, *(f" {x}" for x in outline(spans, it.id))]
    ]


def await_trace(receiver: Server, caller: Caller, expected: list[str]) -> list[Span]:
    """The spans of the caller's trace, which must have this outline."""

    def complete() -> list[Span] | None:
        spans = [span for span in all_spans(receiver) if span.trace == caller.trace]
        return spans if len(spans) >= len(expected) else None

    spans = eventually(complete, seconds=30)
    assert outline(spans, caller.id) == expected
    assert len(spans) == len(expected)
    return spans
