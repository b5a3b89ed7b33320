"""What is changed on one node holds on the others as soon as the change is answered."""

import hashlib
import hmac
import json
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest

from host_process import eventually
from nodes import Node, http, node_of
from outside import Outside
from servers import Servers

CHAT = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 10}


def test_each_node_lists_all_three(nodes: list[Node]) -> None:
    ids = {node.id for node in nodes}
    for node in nodes:
        listed = node.ask("GET", "/v1/nodes")["nodes"]
        assert {(it["id"], it["state"]) for it in listed} == {(id, "serving") for id in ids}
    assert len(ids) == nodes[0].tenon("nodes").count("serving") == 3


@pytest.mark.parametrize("nats", ["up", "down"])
def test_a_grant_and_a_revocation_hold_everywhere(
    nodes: list[Node], servers: Servers, nats: str
) -> None:
    def statuses(token: str) -> list[int]:
        return [it.send("POST", "tools/time_now", {}, token=token).status_code for it in nodes]

    a, b, c = nodes
    with servers.nats.down() if nats == "down" else nullcontext():
        issued = a.ask("POST", "tokens", {"role": "member"})
        assert statuses(issued["token"]) == [200] * 3
        b.tenon("policy deny time_now")
        assert statuses(issued["token"]) == [403] * 3
        c.ask("DELETE", "policy/time_now")
        b.tenon("disable time")
        assert statuses(issued["token"]) == [404] * 3
        c.tenon("enable time")
        eventually(lambda: statuses(issued["token"]) == [200] * 3)
        c.ask("DELETE", f"tokens/{issued['id']}")
        assert statuses(issued["token"]) == [401] * 3


def test_changes_from_all_nodes_at_once_are_all_kept_and_audited(nodes: list[Node]) -> None:
    names = [f"team-{number}" for number in range(18)]

    def create(number: int) -> None:
        nodes[number % 3].ask("POST", "/v1/workspaces", {"name": names[number]})

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(create, range(len(names))))
        same = {"name": "contested"}
        raced = pool.map(lambda it: it.send("POST", "/v1/workspaces", same).status_code, nodes)
        assert sorted(raced) == [201, 409, 409]
    for node in nodes:
        assert {it["name"] for it in node.ask("GET", "/v1/workspaces")["workspaces"]} > {*names}
    entries = nodes[1].ask("GET", "/v1/audit?limit=19")["entries"]
    assert {entry["target"] for entry in entries} == {*names, "contested"}


def test_an_install_is_answered_once_every_node_has_compiled_it(nodes: list[Node]) -> None:
    component = os.environ["WORD_COUNT_WASM"]
    digest = hashlib.sha256(Path(component).read_bytes()).hexdigest()
    nodes[0].tenon("plugin install --name words", component)
    assert [len(list(node.data.glob(f"cache/{digest}-*.cwasm"))) for node in nodes] == [1] * 3
    nodes[1].tenon("enable words")
    for node in nodes:
        assert "words_" in node.tenon("tools")


def test_a_secret_serves_on_every_node_through_a_new_master_key(
    nodes: list[Node], outside: Outside
) -> None:
    a, b, c = nodes
    a.tenon(f"secret set KEY --host http://{outside.address}", stdin="the-first-value")
    model = f"--provider openai --model keyed --base-url http://{outside.address}/v1"
    b.tenon(f"model add keyed {model} --secret KEY")
    c.tenon("key rotate")
    for value in ["the-first-value", "the-second-value"]:
        for node in nodes:
            node.ask("POST", "openai/chat/completions", CHAT | {"model": "keyed"})
        assert outside.keys[-3:] == [f"Bearer {value}"] * 3
        b.tenon(f"secret set KEY --host http://{outside.address}", stdin="the-second-value")


def test_a_signed_request_and_a_sign_in_link_work_once_in_all(nodes: list[Node]) -> None:
    a, b, c = nodes
    key = a.ask("POST", "tokens", {"role": "member", "signing": True})["token"]
    path, now = "/v1/workspaces/default/tools", int(time.time())
    key_id, empty = (hashlib.sha256(part).hexdigest() for part in (key.encode(), b""))
    text = f"Tenon-HMAC\nGET\n{path}\n{empty}\n{now}\nonly-once"
    signature = hmac.new(key.encode(), text.encode(), "sha256").hexdigest()
    proof = f"key={key_id},timestamp={now},nonce=only-once,body={empty},signature={signature}"
    headers = {"Authorization": f"Tenon-HMAC {proof}"}
    assert [http.get(it.url + path, headers=headers).status_code for it in nodes] == [200, 401, 401]

    code = {"link": a.ask("POST", "/v1/session/link")["link"][-48:]}
    tries = [http.post(f"{it.url}/v1/session", json=code).status_code for it in (b, c, a)]
    assert tries == [200, 401, 401]


def test_all_nodes_together_spend_a_budget_and_no_more(nodes: list[Node], outside: Outside) -> None:
    """Each request costs 1, and reserves as much."""
    a, b, _ = nodes
    model = f"--provider openai --model dear --base-url http://{outside.address}/v1"
    a.tenon(f"model add dear {model} --price output=100000")
    b.tenon("budget set dear --monthly 40 --model dear")

    def ask(number: int) -> int:
        request = CHAT | {"model": "dear"}
        return nodes[number % 3].send("POST", "openai/chat/completions", request).status_code

    def spent() -> float:
        return float(a.ask("GET", "budgets")["budgets"][0]["spent"])

    with ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(ask, range(60)))
    assert 30 <= statuses.count(200) <= 40
    assert len(set(statuses)) == 2

    # What the others have leased and left unused comes back.
    def is_used_up() -> bool:
        statuses.append(ask(0))
        return statuses.count(200) == 40

    eventually(is_used_up)
    assert 200 not in map(ask, range(3))
    eventually(lambda: spent() == 40)


def test_a_reader_of_call_records_misses_none_of_any_node(nodes: list[Node]) -> None:
    def call(number: int) -> None:
        nodes[number % 3].ask("POST", "tools/time_now", {})

    # Reading has a node write what it holds.
    *_, page = (node.ask("GET", "calls?limit=1") for node in nodes)
    seen: list[int] = []
    with ThreadPoolExecutor(6) as pool:
        calls = [pool.submit(call, number) for number in range(300)]

        def has_all() -> bool:
            nonlocal page
            page = nodes[0].ask("GET", f"calls?name=time_now&after={page['newer']}")
            seen.extend(entry["id"] for entry in page["entries"])
            return len(seen) >= len(calls)

        eventually(has_all, seconds=30)
    assert seen == sorted(set(seen))
    assert len(seen) == len(calls)


def test_an_mcp_client_may_come_to_another_node_each_time(nodes: list[Node]) -> None:
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    steps = [("initialize", hello), ("tools/list", {}), ("tools/call", {"name": "time_now"})]
    for node, (method, params) in zip(nodes, steps, strict=True):
        headers = {"Authorization": f"Bearer {node.token}", "MCP-Protocol-Version": "2025-06-18"}
        headers["Accept"] = "application/json, text/event-stream"
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        reply = http.post(node.locate("mcp"), json=request, headers=headers)
        assert "mcp-session-id" not in reply.headers
        assert "result" in json.loads(reply.text[reply.text.index("{") :]), reply.text


@pytest.mark.parametrize(
    ("setting", "value", "saying"),
    [
        ("TENON_NATS", "", "also needs --nats"),
        ("TENON_NATS", "nats://tenon:wrong@{nats}", "cannot reach NATS"),
        ("TENON_DATABASE", "ws://root:wrong@{database}/main", "refuses the user"),
        ("TENON_DATABASE", "ws://root:p%40ss@{database}/typo", "the database is empty"),
        ("TENON_DATABASE", "ws://root:wrong@{silent}/main", "it has not answered"),
        ("TENON_BLOBS", "s3://tenon/typo", "not where this cluster keeps its blobs"),
        ("AWS_SECRET_ACCESS_KEY", "wrong", "cannot use the bucket"),
        ("mount", "", "not the folder that this cluster shares"),
    ],
)
def test_a_node_with_one_wrong_setting_is_refused(
    nodes: list[Node], servers: Servers, tmp_path: Path, setting: str, value: str, saying: str
) -> None:
    shared = tmp_path / "empty" if setting == "mount" else (nodes[0].data / "shared").resolve()
    node = node_of(servers, "main", tmp_path, shared)
    addresses = {it: f"127.0.0.1:{getattr(servers, it).port}" for it in ("nats", "database")}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        addresses["silent"] = f"127.0.0.1:{silent.getsockname()[1]}"
        node.environment[setting] = value.format(**addresses)
        refused = node.run(f"serve --listen {node.address}")
    assert refused.returncode == 1
    assert saying in refused.stderr
    assert "wrong@" not in refused.stderr
    eventually(lambda: len(nodes[0].ask("GET", "/v1/nodes")["nodes"]) == 3, seconds=5)
