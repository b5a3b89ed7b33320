"""The spans that an OTLP receiver gets."""

import json
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import httpx2
import pytest

from collector import Caller, all_spans, await_trace, outline
from handshake import INITIALIZE, MCP_ACCEPT
from host_process import eventually
from hosts import Host
from outside import KEY, Reply, Request, Server, await_run, begin_run, furnish, orders, serving

CALL = "POST /v1/workspaces/{workspace}/tools/{tool}"
THREADS = "POST /v1/workspaces/{workspace}/threads"
MCP = "POST /v1/workspaces/{workspace}/mcp"
CHAT = "POST /v1/workspaces/{workspace}/openai/chat/completions"
STEP = ["  chat scripted-1", "   POST"]
TITLE = [" title_thread", *STEP]
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"

Start = Callable[..., tuple[Host, Server]]


def accept(_: Request) -> Reply:
    return 200, "application/x-protobuf", b""


def exporting_to(receiver: Server) -> dict[str, str]:
    endpoint = f"http://{receiver.address}"
    return {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_BSP_SCHEDULE_DELAY": "50"}


@pytest.fixture(scope="module")
def receiver() -> Iterator[Server]:
    with serving(accept) as server:
        yield server


@pytest.fixture(scope="module")
def host(
    tmp_path_factory: pytest.TempPathFactory, compiled: Path, receiver: Server, outside: Server
) -> Iterator[Host]:
    folder, env = tmp_path_factory.mktemp("host"), exporting_to(receiver)
    with Host(folder, compiled, "--log-format", "json", env=env) as host:
        furnish(host, outside)
        yield host


@pytest.fixture
def start(tmp_path: Path, compiled: Path) -> Iterator[Start]:
    """Starts a host with further variables, and a receiver of its own."""
    with ExitStack() as stack:

        def start(answer: Callable[[Request], Reply] = accept, **env: str) -> tuple[Host, Server]:
            receiver = stack.enter_context(serving(answer))
            host = Host(tmp_path, compiled, env=exporting_to(receiver) | env)
            return stack.enter_context(host), receiver

        yield start


def test_one_trace_spans_a_run_its_model_its_tools_and_their_requests(
    host: Host, receiver: Server, outside: Server
) -> None:
    caller, url = Caller(), f"http://{outside.address}/private-path?private-query"
    text = orders(("probe_call", {"tool": "probe_http", "arguments": {"url": url}}))
    thread = begin_run(host, text, caller.fields() | {"tracestate": "mine=1"})

    tools = ["  execute_tool probe_call", "   execute_tool probe_http", "    GET"]
    expected = [THREADS, " invoke_agent helper", *STEP, *tools, *STEP, *TITLE]
    request, run, model, _, tool, _, get, last_model, *_ = await_trace(receiver, caller, expected)

    request.check("SERVER", {"http.request.method": "POST", "http.response.status_code": 200})
    assert request.resource["service.name"] == "tenon"
    of_run = {"gen_ai.agent.name": "helper", "gen_ai.conversation.id": thread}
    run.check("INTERNAL", {"gen_ai.operation.name": "invoke_agent", **of_run})
    run.check("INTERNAL", {"tenon.run.status": "completed", "gen_ai.usage.input_tokens": 60})
    assert run.raw.end_time_unix_nano >= last_model.raw.end_time_unix_nano
    port = int(outside.address.split(":")[1])
    server = {"server.address": "127.0.0.1", "server.port": port}
    of_model = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "scripted-1",
        "gen_ai.request.stream": True,
        "gen_ai.conversation.id": thread,
        "gen_ai.response.finish_reasons": ["tool_calls"],
        "gen_ai.usage.input_tokens": 30,
        "gen_ai.usage.output_tokens": 7,
        "gen_ai.usage.cache_read.input_tokens": 8,
    }
    model.check("CLIENT", of_model | server)
    assert 0 < model.attributes["gen_ai.response.time_to_first_chunk"] < 60
    of_tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "probe_call"}
    tool.check("INTERNAL", of_tool | of_run | {"tenon.workspace": "default", "tenon.outcome": "ok"})
    get.check("CLIENT", {"http.response.status_code": 200, **server})

    [seen] = [it.headers for it in outside.requests if it.path.startswith("/private-path")]
    assert (seen["traceparent"], seen["tracestate"]) == (f"00-{caller.trace}-{get.id}-01", "mine=1")
    assert not any(b"private-" in it.body or KEY.encode() in it.body for it in receiver.requests)


def test_a_run_that_waits_through_a_restart_stays_in_its_trace(
    start: Start, outside: Server
) -> None:
    (host, receiver), caller = start(), Caller()
    furnish(host, outside)
    host.tenon("policy", "ask", "probe_echo")
    thread = begin_run(host, orders(("probe_echo", {"value": 1})), caller.fields())
    await_run(host, thread, "waiting")
    assert host.stop() == 0
    host.start()
    [approval] = host.ask("GET", "W/approvals")["approvals"]
    host.tenon("approvals", "approve", approval["id"])

    run, call = " invoke_agent helper", "  execute_tool probe_echo"
    expected = [THREADS, run, *STEP, call, run, call, *STEP, *TITLE]
    runs = [it for it in await_trace(receiver, caller, expected) if it.name == run.strip()]
    assert [it.attributes["tenon.run.status"] for it in runs] == ["waiting", "completed"]


def test_a_sub_agent_is_beneath_its_parent(host: Host, receiver: Server) -> None:
    caller = Caller()
    host.ask("POST", "W/agents", {"name": "planner", "model": "scripted", "workflow": "plan"})
    begin_run(host, orders(("delegate", {"task": "Rest"})), caller.fields(), agent="planner")
    child = ["  invoke_agent planner", *(f" {line}" for line in STEP)]
    parent = [" invoke_agent planner", *STEP]
    spans = await_trace(receiver, caller, [THREADS, *parent, *child, *parent, *TITLE])
    assert not any(span.has_failed for span in spans)


def test_a_run_that_is_cancelled_while_it_waits_ends_in_its_trace(
    host: Host, receiver: Server
) -> None:
    caller = Caller()
    host.tenon("policy", "ask", "probe_big")
    thread = begin_run(host, orders(("probe_big", {"bytes": 1})), caller.fields())
    await_run(host, thread, "waiting")
    host.ask("POST", f"W/threads/{thread}/cancel")
    run = " invoke_agent helper"
    spans = await_trace(receiver, caller, [THREADS, run, *STEP, "  execute_tool probe_big", run])
    spans[-1].check("INTERNAL", {"tenon.run.status": "cancelled", "gen_ai.usage.output_tokens": 7})


def test_a_service_is_beneath_the_request_for_its_site(host: Host, receiver: Server) -> None:
    caller = Caller()
    host.tenon("plugin", "install", os.environ["LEDGER_WASM"])
    host.tenon("enable", "ledger", "--allow-tool", "time_now")
    [url] = [
        it["url"] for it in host.ask("GET", "W/services")["services"] if it["name"] == "ledger"
    ]
    site = httpx2.URL(url).netloc.decode()
    assert host.send("GET", "/relay/time_now", headers=caller.fields() | {"Host": site}).is_success
    hook = [" execute_tool ledger_hook.http", "  execute_tool time_now"]
    await_trace(receiver, caller, ["GET", *hook])
    # The site's name is its secret.
    assert not any(site.encode() in request.body for request in receiver.requests)


@pytest.mark.parametrize("stream", [False, True])
def test_each_retry_and_fallback_has_a_span(host: Host, receiver: Server, stream: bool) -> None:
    caller, messages = Caller(), [{"role": "user", "content": "Hello"}]
    chat = {"model": "broken", "messages": messages, "stream": stream, "temperature": 0.5}
    assert host.send("POST", "W/openai/chat/completions", chat, caller.fields()).is_success
    expected = [CHAT, *[" chat broken-1", "  POST"] * 2, " chat scripted-1", "  POST"]
    _, failed, post, _, _, answered, _ = await_trace(receiver, caller, expected)
    failed.check("CLIENT", {"error.type": "overload", "tenon.model": "broken"})
    post.check("CLIENT", {"error.type": "503"})
    answered.check("CLIENT", {"error.type": None, "gen_ai.request.temperature": 0.5})


def test_a_plugin_that_asks_a_model_is_its_parent(host: Host, receiver: Server) -> None:
    caller = Caller()
    host.ask("POST", "W/tools/probe_ask", {"model": "scripted", "prompt": "Hi"}, caller.fields())
    await_trace(receiver, caller, [CALL, " execute_tool probe_ask", *STEP])


def test_a_call_that_fails_or_is_abandoned_says_how(host: Host, receiver: Server) -> None:
    caller = Caller()
    reply = host.send("POST", "W/tools/probe_fail", {"message": "private-words"}, caller.fields())
    request, tool = await_trace(receiver, caller, [CALL, " execute_tool probe_fail"])
    request.check("SERVER", {"http.response.status_code": reply.status_code})
    tool.check("INTERNAL", {"error.type": reply.json()["error"]["reason"]})
    assert "private-words" not in str(tool.raw)

    caller, token = Caller(), (host.data / "admin.token").read_text().strip()
    url = f"{host.url}/v1/workspaces/default/tools/probe_sleep"
    headers = {"Authorization": f"Bearer {token}", **caller.fields()}
    with pytest.raises(httpx2.ReadTimeout):
        httpx2.post(url, json={"ms": 20_000}, headers=headers, timeout=2, trust_env=False)
    spans = await_trace(receiver, caller, [CALL, " execute_tool probe_sleep"])
    assert [span.attributes["error.type"] for span in spans] == ["cancelled"] * 2


def tool_call(tool: str, meta: dict[str, Any]) -> dict[str, Any]:
    params = {"name": tool, "arguments": {}, "_meta": meta}
    return {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}


# A call that wants progress goes through rmcp, and any other takes a short cut.
@pytest.mark.parametrize("meta", [{}, {"progressToken": 1}])
@pytest.mark.parametrize(
    ("tool", "error"), [("probe_echo", None), ("probe_fail", "tool_error"), ("absent", "-32602")]
)
def test_a_call_by_mcp_has_one_span(
    host: Host, receiver: Server, meta: dict[str, Any], tool: str, error: str | None
) -> None:
    headers = {"Accept": MCP_ACCEPT, "MCP-Protocol-Version": "2025-06-18"}
    on_http, in_meta = Caller(), Caller()
    host.send("POST", "W/mcp", tool_call(tool, meta), headers | on_http.fields())
    _, call = await_trace(receiver, on_http, [MCP, f" tools/call {tool}"])
    of_mcp = {
        "mcp.method.name": "tools/call",
        "jsonrpc.request.id": "7",
        "network.transport": "tcp",
    }
    call.check("SERVER", of_mcp | {"gen_ai.tool.name": tool, "error.type": error})

    host.send("POST", "W/mcp", tool_call(tool, meta | in_meta.fields()), headers | on_http.fields())
    [call] = await_trace(receiver, in_meta, [f"tools/call {tool}"])
    assert [link.trace_id.hex() for link in call.raw.links] == [on_http.trace]


def test_a_call_on_standard_streams_joins_the_trace_in_its_meta(
    host: Host, receiver: Server
) -> None:
    caller = Caller()
    messages = [
        INITIALIZE,
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        tool_call("probe_echo", caller.fields()),
    ]
    command = [os.environ["TENON_BIN"], "mcp"]
    with subprocess.Popen(
        command, env=host.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as bridge:
        print(*map(json.dumps, messages), sep="\n", file=bridge.stdin, flush=True)
        [call] = await_trace(receiver, caller, ["tools/call probe_echo"])
        bridge.communicate(timeout=60)
    call.check("SERVER", {"network.transport": "pipe"})


def test_a_session_does_not_keep_the_span_of_its_first_request(
    host: Host, receiver: Server
) -> None:
    caller, headers = Caller(), {"Accept": MCP_ACCEPT}
    reply = host.send("POST", "W/mcp", INITIALIZE, headers | caller.fields())
    assert "mcp-session-id" in reply.headers
    await_trace(receiver, caller, [MCP])


def test_a_line_of_the_log_names_its_span(host: Host, receiver: Server) -> None:
    caller = Caller()
    host.ask("GET", "/v1/me", headers=caller.fields() | {"X-Request-Id": "from-the-proxy"})
    [span] = await_trace(receiver, caller, ["GET /v1/me"])
    span.check("SERVER", {"tenon.request.id": "from-the-proxy", "http.route": "/v1/me"})
    assert not span.raw.events
    lines = [json.loads(line) for line in host.log.read_text().splitlines()]
    [line] = [line for line in lines if line.get("request_id") == "from-the-proxy"]
    assert (line["trace_id"], line["span_id"]) == (caller.trace, span.id)


def test_content_is_sent_when_asked_for_without_secrets(start: Start, outside: Server) -> None:
    (host, receiver), caller = start(**{CAPTURE: "true"}), Caller()
    furnish(host, outside)
    # The probe has no right to the key, so nothing takes it out of these calls' own results.
    calls = [("probe_echo", {"value": f"my {KEY}"}), ("probe_fail", {"message": f"not {KEY}"})]
    begin_run(host, orders(*calls), caller.fields())
    steps = [*STEP, "  execute_tool probe_echo", *STEP, "  execute_tool probe_fail", *STEP]
    spans = await_trace(receiver, caller, [THREADS, " invoke_agent helper", *steps, *TITLE])
    echo, failure, last = spans[4], spans[7], spans[8]

    arguments = json.loads(echo.attributes["gen_ai.tool.call.arguments"])
    assert arguments["value"].startswith("my ")
    assert json.loads(echo.attributes["gen_ai.tool.call.result"]) == arguments["value"]
    assert "not " in failure.raw.status.message
    heard = json.loads(last.attributes["gen_ai.input.messages"])
    assert [it["role"] for it in heard] == ["user", *["assistant", "tool"] * 2]
    assert heard[1]["parts"][0]["arguments"] == arguments
    [said] = json.loads(last.attributes["gen_ai.output.messages"])
    assert (said["parts"], said["finish_reason"]) == ([{"type": "text", "content": "Done"}], "stop")

    # The cut falls within one of the keys.
    caller = Caller()
    host.ask("POST", "W/tools/probe_echo", {"value": KEY * 10_000}, caller.fields())
    _, long = await_trace(receiver, caller, [CALL, " execute_tool probe_echo"])
    assert 32_000 < len(long.attributes["gen_ai.tool.call.result"]) < 33_000
    assert not any(KEY[:10].encode() in request.body for request in receiver.requests)


@pytest.mark.parametrize("protocol", ["http/protobuf", "http/json"])
def test_the_last_spans_go_out_at_a_stop_as_the_variables_say(start: Start, protocol: str) -> None:
    host, receiver = start(
        OTEL_EXPORTER_OTLP_PROTOCOL=protocol,
        OTEL_EXPORTER_OTLP_HEADERS="authorization=Bearer%20abc, x-team=ops",
        OTEL_SERVICE_NAME="tools",
        OTEL_RESOURCE_ATTRIBUTES="service.name=overridden,deployment.environment.name=test",
        OTEL_BSP_SCHEDULE_DELAY="600000",
        TENON_LOG="off",
    )
    host.ask("POST", "W/tools/time_now", {}, {"traceparent": "00-not-valid-01"})
    assert not receiver.requests
    assert host.stop() == 0

    [batch], spans = receiver.requests, all_spans(receiver)
    assert outline(spans, "") == [CALL, " execute_tool time_now"]
    assert (batch.path, batch.headers["authorization"]) == ("/v1/traces", "Bearer abc")
    assert batch.headers["content-type"].endswith(protocol.removeprefix("http/"))
    resource = spans[0].resource
    assert (resource["service.name"], resource["deployment.environment.name"]) == ("tools", "test")


@pytest.mark.parametrize(
    ("variables", "sampled"),
    [
        ({}, ["asked", "root"]),
        ({"OTEL_SDK_DISABLED": "TRUE"}, []),
        ({"OTEL_TRACES_EXPORTER": "none"}, []),
        ({"OTEL_TRACES_SAMPLER": "always_on"}, ["asked", "declined", "root"]),
        (
            {"OTEL_TRACES_SAMPLER": "parentbased_traceidratio", "OTEL_TRACES_SAMPLER_ARG": "0"},
            ["asked"],
        ),
        ({"OTEL_PROPAGATORS": "none"}, ["asked", "declined", "root"]),
    ],
)
def test_the_variables_choose_what_is_sampled(
    start: Start, variables: dict[str, str], sampled: list[str]
) -> None:
    host, receiver = start(**variables)
    parents = {"asked": Caller().fields("01"), "declined": Caller().fields("00"), "root": {}}
    for name, parent in parents.items():
        host.ask("GET", "/v1/me", headers={"X-Request-Id": name, **parent})
    assert host.stop() == 0
    assert [span.attributes["tenon.request.id"] for span in all_spans(receiver)] == sampled


@pytest.mark.parametrize("variable", ["OTEL_PROPAGATORS", "OTEL_TRACES_EXPORTER"])
def test_no_parent_goes_out_where_that_is_off(start: Start, outside: Server, variable: str) -> None:
    host, _ = start(**{variable: "none"})
    furnish(host, outside)
    url = f"http://{outside.address}/{variable}"
    host.ask("POST", "W/tools/probe_http", {"url": url}, Caller().fields())
    [seen] = [it for it in outside.requests if it.path == f"/{variable}"]
    assert "traceparent" not in seen.headers


def test_a_collector_that_refuses_is_named_in_the_log(start: Start) -> None:
    host, _ = start(lambda _: (401, "text/plain", b""))
    host.ask("GET", "/v1/me")
    eventually(lambda: "status code: 401" in host.log.read_text())


def test_a_collector_that_hangs_holds_up_neither_calls_nor_a_stop(start: Start) -> None:
    released = threading.Event()

    def hang(request: Request) -> Reply:
        released.wait(timeout=120)
        return accept(request)

    host, receiver = start(hang, OTEL_EXPORTER_OTLP_TIMEOUT="120000", OTEL_BSP_MAX_QUEUE_SIZE="8")
    try:
        host.ask("GET", "/v1/me")
        eventually(lambda: receiver.requests)
        for _ in range(20):
            host.ask("POST", "W/tools/time_now", {})
        assert host.stop(signal.SIGINT) == 0
    finally:
        released.set()
    assert "the last spans have not reached the collector" in host.log.read_text()
