"""The limits of docs/observability.md on what is sent to a collector."""

import json
import os
import secrets
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from capped import capped
from client import Client, ok
from handler import MockHandler
from host_process import eventually
from stated import Stated
from upstream import OnLoopback, running

BATCH = Stated("observability.md | spans that wait to be sent | batches of 512")
DELAY = Stated("observability.md | spans that wait to be sent | every 5 seconds")
MESSAGE = Stated("observability.md | an error's message | 1 KiB")
STATE = Stated("observability.md | `tracestate` | 512")


class Collector(OnLoopback):
    def __init__(self) -> None:
        super().__init__(Handler)
        self.batches: list[list[Any]] = []
        self.is_busy = threading.Lock()
        self.settings = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": self.url,
            "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
            "OTEL_EXPORTER_OTLP_TIMEOUT": "120000",
            "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true",
        }

    def span_of(self, client: Client, tool: str, arguments: object, **headers: str) -> Any:
        """Calls the tool in a trace of its own."""

        def arrived() -> Any:
            spans = (it for batch in self.batches for it in batch if it["traceId"] == trace)
            return next((it for it in spans if it["name"].endswith(tool)), None)

        trace = secrets.token_hex(16)
        parent = f"00-{trace}-{secrets.token_hex(8)}-01"
        client.send("POST", f"tools/{tool}", arguments, traceparent=parent, **headers)
        return eventually(arrived)


class Handler(MockHandler):
    server: Collector

    def do_POST(self) -> None:
        [resource] = json.loads(self.read_body())["resourceSpans"]
        self.server.batches.append(
            [it for scope in resource["scopeSpans"] for it in scope["spans"]]
        )
        with self.server.is_busy:
            self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


@pytest.fixture(scope="module")
def collector() -> Iterator[Collector]:
    with running(Collector()) as server:
        yield server


@pytest.fixture(scope="module")
def traced(tmp_path_factory: pytest.TempPathFactory, collector: Collector) -> Iterator[Client]:
    settings: dict[str, Any] = collector.settings | {"OTEL_BSP_SCHEDULE_DELAY": "20"}
    with capped(tmp_path_factory.mktemp("host"), **settings) as client:
        yield client


def test_a_backlog_goes_in_batches(traced: Client, collector: Collector) -> None:
    with collector.is_busy:
        before = len(collector.batches)
        eventually(lambda: ok(traced.call("time_now")) and collector.batches[before:])
        for _ in range(BATCH.number + 1):
            ok(traced.call("time_now"))
    collector.span_of(traced, "time_now", {})
    assert max(map(len, collector.batches)) == BATCH.number


def test_an_errors_message_is_cut(traced: Client, collector: Collector) -> None:
    ok(traced.install("probe", Path(os.environ["PROBE_WASM"]).read_bytes()))
    ok(traced.enable("probe"))
    span = collector.span_of(traced, "probe_fail", {"message": "x" * (MESSAGE.number + 1)})
    assert span["status"]["message"] == "x" * MESSAGE.number + "…"


@pytest.mark.parametrize("more", [0, 1])
def test_a_long_trace_state_is_dropped(traced: Client, collector: Collector, more: int) -> None:
    # One value may have 256 bytes.
    state = f"a={'x' * 256},b=".ljust(STATE.number + more, "x")
    span = collector.span_of(traced, "time_now", {}, tracestate=state)
    assert span.get("traceState", "") == ("" if more else state)


@pytest.mark.heavy
def test_a_few_spans_wait_for_their_batch(tmp_path: Path, collector: Collector) -> None:
    settings: dict[str, Any] = collector.settings
    with capped(tmp_path, **settings) as client:
        collector.span_of(client, "time_now", {})
        began = time.monotonic()
        collector.span_of(client, "time_now", {})
        assert DELAY.number - 1 < time.monotonic() - began < 2 * DELAY.number
