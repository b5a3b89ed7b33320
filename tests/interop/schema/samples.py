"""For each operation, a request that succeeds. One that needs only a workspace is not listed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from isolation import SCRIPT
from schemathesis.core import NOT_SET

from handshake import INITIALIZE, MCP_ACCEPT
from upstream import FAIL
from world import MESSAGE, PASSWORD, World


@dataclass
class Sample:
    path: dict[str, str] = field(default_factory=dict)
    body: Any = NOT_SET
    query: dict[str, Any] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)


def webhook(w: World) -> Sample:
    name, headers = w.webhook(b"{}")
    return Sample({"name": name}, b"{}", headers=headers)


def plan(w: World) -> Sample:
    workspace = {
        "models": {"mock": w.model},
        "agents": {"helper": AGENT},
        "budgets": {"all": BUDGET},
        "quota": QUOTA,
        "policy": {"time_*": "ask"},
        "plugins": {"time": {"grant": GRANT}},
        "triggers": {"yearly": {"cron": "0 0 1 1 *", "tool": "time_now"}},
    }
    return Sample(body={"workspaces": {"planned": workspace}})


AGENT = {"model": "mock", "instructions": "Be brief.", "max_steps": 5, "max_cost": 1.5}
BUDGET = {"limit": 5.5, "period": "monthly", "warn": True}
QUOTA = {"calls": 10, "rate": "100/min", "storage_bytes": 1 << 30}
GRANT = {"timeout_ms": 5000, "memory_bytes": 1 << 26, "write_bytes": 1 << 20, "files": "write"}
TERMS = {"agent": "helper", "tools": ["time_*"]}
LIFE = {"expires_in": 600}
TUNING = {"model": "mock", "stream": False, "temperature": 0.5}
FUNCTION = {"name": "f", "description": "A function", "parameters": {"type": "object"}}
CHAT = {
    **TUNING,
    "max_tokens": 10,
    "messages": [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}],
    "tools": [{"type": "function", "function": FUNCTION}],
}
RESPONSE = {
    **TUNING,
    "max_output_tokens": 20,
    "input": [{"role": "user", "content": "Hello"}],
    "tools": [{"type": "function", **FUNCTION}],
}
WEBSOCKET = {
    "Connection": "upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": f"{'A' * 22}==",
}
LEDGER = {"service": "ledger"}

# By the ids of the operations that share it.
SHARED: dict[str, Callable[[World], Sample]] = {
    "invitation_page": lambda w: Sample({"code": w.invitation()}),
    "submit_invitation_page accept_invitation": lambda w: Sample(
        {"code": w.invitation()}, {"password": PASSWORD}
    ),
    "sign_in": lambda w: Sample(body={"user": w.member, "password": PASSWORD}),
    "begin_session": lambda w: Sample(
        body={"password": {"user": w.member, "password": PASSWORD}}, headers={"Origin": w.host.url}
    ),
    "sign_out": lambda w: Sample(headers=w.signed_in()),
    "oauth_callback": lambda w: Sample(query={"state": w.oauth_state(), "code": "a-code"}),
    "search_catalog": lambda w: Sample(query={"url": f"{w.mock}/catalog"}),
    "apply_plan": plan,
    "install_plugin": lambda w: Sample(body=w.words, query={"name": w.name()}),
    "inspect_plugin get_component": lambda w: Sample({"plugin": "ledger"}),
    "remove_plugin": lambda w: Sample({"plugin": w.plugin()}),
    "promote_plugin": lambda w: Sample({"plugin": w.plugin("&canary=10%25")}),
    "roll_back_plugin": lambda w: Sample({"plugin": w.plugin("")}, {}),
    "enable_plugin": lambda w: Sample(
        {"workspace": w.workspace(), "name": "words"}, {"grant": GRANT}
    ),
    "disable_plugin": lambda w: Sample(
        {"workspace": w.workspace(("POST", "plugins/words", {})), "name": "words"}
    ),
    "invite_user": lambda w: Sample(body={"name": w.name()}),
    "remove_user reset_password": lambda w: Sample({"user": w.user()}),
    "change_user": lambda w: Sample({"user": w.user()}, {"disabled": True}),
    "set_role": lambda w: Sample({"member": w.user()}, {"role": "viewer"}),
    "remove_role": lambda w: Sample({"member": w.with_role()}),
    "create_workspace": lambda w: Sample(body={"name": w.name(), "plugins": {"time": GRANT}}),
    "delete_workspace": lambda w: Sample({"workspace": w.workspace()}),
    "set_quota": lambda w: Sample({"workspace": w.workspace()}, QUOTA),
    "create_token": lambda w: Sample(body={"role": "viewer", "name": w.name(), **LIFE}),
    "revoke_token": lambda w: Sample({"id": w.post("tokens", {"role": "viewer"})}),
    "mint_end_user_token": lambda w: Sample(body={"subject": "7", "tools": ["time_*"], **LIFE}),
    "create_agent": lambda w: Sample(body={"name": w.name(), **AGENT}),
    "get_agent delete_agent roll_back_agent compare_agent_versions list_agent_versions": lambda w: (
        Sample({"name": w.agent()})
    ),
    "edit_agent": lambda w: Sample({"name": w.agent()}, AGENT),
    "activate_agent": lambda w: Sample({"name": w.agent()}, {"version": 1}),
    "list_approvals get_approval approve_call deny_call": lambda w: Sample({"id": w.approval()}),
    "set_rule": lambda w: Sample(
        {"workspace": w.workspace(), "tools": "time_*"}, {"policy": "ask"}
    ),
    "remove_rule": lambda w: Sample({"tools": w.put("policy", {"policy": "deny"})}),
    "set_budget": lambda w: Sample({"workspace": w.workspace(), "name": "all"}, BUDGET),
    "remove_budget": lambda w: Sample({"name": w.put("budgets", BUDGET)}),
    "set_model": lambda w: Sample({"name": w.name()}, w.model),
    "remove_model": lambda w: Sample({"name": w.put("models", w.model)}),
    "get_openai_model": lambda w: Sample({"model": "mock"}),
    "complete_chat": lambda w: Sample(body=CHAT),
    "create_response": lambda w: Sample(body=RESPONSE),
    "embed": lambda w: Sample(body={"model": "mock", "input": ["Hello"], "dimensions": 2}),
    "speak": lambda w: Sample(
        body={"model": "mock", "input": "Hello", "voice": "alloy", "speed": 1.5}
    ),
    "transcribe": lambda w: Sample(
        body={"model": "mock", "file": b"RIFF", "response_format": "json"}
    ),
    "add_devices": lambda w: Sample(body={"devices": [{"key": w.key(), **TERMS}]}),
    "get_device remove_device": lambda w: Sample({"device": w.device()}),
    "change_device": lambda w: Sample({"device": w.device()}, {"name": w.name(), **TERMS}),
    "list_pairings": lambda w: Sample({"code": w.pairing()}),
    "pair_device": lambda w: Sample({"code": w.pairing()}, TERMS),
    "create_registration": lambda w: Sample(body={"uses": 2, **TERMS, **LIFE}),
    "revoke_registration": lambda w: Sample({"id": w.post("registrations", {})}),
    "connect_peer": lambda w: Sample(headers=WEBSOCKET),
    "answer_offer": lambda w: Sample(body=w.offer()),
    "hang_up": lambda w: Sample({"id": w.connection()}),
    "get_file delete_file": lambda w: Sample({"path": w.put("files", b"Hello")}),
    "put_file": lambda w: Sample({"path": w.name()}, b"Hello"),
    "mcp_message": lambda w: Sample(body=INITIALIZE, headers={"Accept": MCP_ACCEPT}),
    "mcp_stream mcp_end": lambda w: Sample(headers=w.mcp_session()),
    "mcp_stdio": lambda w: Sample(headers={"Connection": "upgrade", "Upgrade": "mcp-stdio"}),
    "call_tool": lambda w: Sample({"tool": "time_now"}, {"zone": "Europe/Oslo"}, {"logs": "true"}),
    "create_project": lambda w: Sample(body={"name": w.name()}),
    "get_project delete_project": lambda w: Sample(
        {"project": w.post("projects", {"name": w.name()})}
    ),
    "change_project": lambda w: Sample(
        {"project": w.post("projects", {"name": w.name()})}, {"shared_with": [w.member]}
    ),
    "lease_sandbox": lambda w: Sample({"id": w.lease()}, {"drivers": ["js"], **LIFE}),
    "list_sandboxes get_sandbox release_sandbox": lambda w: Sample({"id": w.lease()}),
    "exec_in_sandbox": lambda w: Sample(
        {"id": w.lease()}, {"script": SCRIPT, "stream": False, "timeout_ms": 60_000}
    ),
    "preview_sandbox": lambda w: Sample({"id": w.lease()}, {"port": 8000, **LIFE}),
    "renew_sandbox": lambda w: Sample({"id": w.lease()}, LIFE),
    "set_secret": lambda w: Sample(
        {"secret": w.name()},
        {"terms": {"hosts": [w.mock], "header": "x-key"}, "value": "a shared value"},
    ),
    "delete_secret delete_own_value": lambda w: Sample({"secret": w.own_value()}),
    "set_own_value": lambda w: Sample({"secret": w.own_value()}, {"value": "another value"}),
    "delete_value_of": lambda w: Sample(
        {"secret": w.own_value(), "holder": w.host.must("GET", "/v1/me")["who"]}
    ),
    "connect_secret": lambda w: Sample({"secret": w.oauth_secret()}),
    "list_dead_letters delete_dead_letter retry_dead_letter": lambda w: Sample(
        {**LEDGER, "id": w.dead_letter()}
    ),
    "follow_service": lambda w: Sample({"service": w.publisher()}, query={"after": 0}),
    "get_from_service": lambda w: Sample({**LEDGER, "path": "blob"}),
    "put_to_service": lambda w: Sample({**LEDGER, "path": w.name()}, b"Hello"),
    "call_method": lambda w: Sample(
        {**LEDGER, "method": "open"}, {"accounts": [w.name()], "points": 1}
    ),
    "create_thread": lambda w: Sample(body={"agent": "helper", "message": MESSAGE}),
    "get_thread delete_thread cancel_run follow_thread export_thread create_link list_messages": (
        lambda w: Sample({"id": w.thread()})
    ),
    "rename_thread": lambda w: Sample({"id": w.thread()}, {"title": "A title"}),
    "send_message": lambda w: Sample({"id": w.thread()}, MESSAGE),
    "retry_run": lambda w: Sample({"id": w.thread(FAIL)}),
    "get_blob": lambda w: Sample(w.blob()),
    "list_links revoke_link show_shared_thread": lambda w: Sample(w.link()),
    "set_trigger": lambda w: Sample(
        {"name": w.name()}, {"cron": "0 0 1 1 *", "zone": "Europe/Oslo", "tool": "time_now"}
    ),
    "get_trigger remove_trigger list_firings pause_trigger resume_trigger run_trigger": lambda w: (
        Sample({"name": w.trigger()})
    ),
    "receive_webhook": webhook,
}
SAMPLES = {operation: make for ids, make in SHARED.items() for operation in ids.split()}
