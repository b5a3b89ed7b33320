"""Requests that take some setting up. Each gives the reply to its last step."""

import base64
import secrets
from typing import Any

from client import Client, Reply, fresh, ok
from components import with_manifest
from host_process import eventually

NOWHERE = "http://127.0.0.1:1"
"""For what is set up and never asked."""


def names(count: int) -> list[str]:
    return [f"n{n}" for n in range(count)]


def hosts(count: int) -> list[str]:
    return [f"{name}.example.com" for name in names(count)]


def nested(depth: int) -> bytes:
    """Arguments whose outermost object is one of the levels."""
    return b'{"value":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


def run(client: Client, component: bytes) -> Reply:
    """Installs, enables and calls it, as far as that goes."""
    name = fresh()
    reply = client.install(name, component)
    reply = client.enable(name) if reply.is_success else reply
    return client.call(f"{name}_get") if reply.is_success else reply


def manifest(client: Client, rest: str, length: int = 0) -> Reply:
    name = fresh()
    text = f'name = "{name}"\nversion = "1.0.0"\n{rest}\n'
    return client.install(name, with_manifest(text.ljust(length)))


def collection(client: Client, lines: str) -> Reply:
    return manifest(client, f"[service.collections.things]\n{lines}")


def secret(client: Client, value: str = "some-value", host_count: int = 1) -> Reply:
    return client.put(f"secrets/{fresh().upper()}", value=value, terms={"hosts": hosts(host_count)})


def with_secrets(client: Client, count: int) -> Reply:
    ok(client.put("secrets/KEY", value="some-value", terms={"hosts": hosts(1)}))
    return client.enable("probe", secrets={name.upper(): "KEY" for name in names(count)})


def model(client: Client, name: str = "", url: str = NOWHERE, **settings: Any) -> Reply:
    place = {"base_url": url, "allow_hosts": [url.split("/")[2]]}
    return client.put(
        f"models/{name or fresh()}", provider="openai", model="m", **place, **settings
    )


def with_fallbacks(client: Client, count: int) -> Reply:
    others = [fresh() for _ in range(count)]
    for name in others:
        ok(model(client, name))
    return model(client, fallbacks=others)


def agent(client: Client, name: str = "", **definition: Any) -> Reply:
    if not client.get("openai/models/m").is_success:
        ok(model(client, "m"))
    return client.put(f"agents/{name or fresh()}", model="m", titles=False, **definition)


def thread(client: Client, url: str, **definition: Any) -> str:
    """The path of a new one, whose model is at `url`."""
    ok(model(client, "m", url))
    ok(agent(client, "a", **definition))
    return f"threads/{ok(client.post('threads', agent='a'))['id']}"


def ended(client: Client, thread: str) -> Any:
    """Its last run, once that is over."""

    def over() -> Any:
        run = ok(client.get(thread))["run"]
        return run["status"] in {"completed", "failed"} and run

    return eventually(over)


def converse(client: Client, url: str, text: str, **definition: Any) -> Any:
    """The run that a new thread's first message has led to."""
    path = thread(client, url, **definition)
    ok(client.post(f"{path}/messages", text=text))
    return ended(client, path)


def oauth(client: Client, url: str, is_personal: bool = False) -> None:
    """Gives the probe the secret `KEY`, whose tokens come from `url`."""
    server = {"token_url": url, "client_id": "limits"}
    server |= {"authorize_url": url} if is_personal else {}
    address = url.split("/")[2]
    terms = {"hosts": [f"http://{address}"], "oauth": server, "personal": is_personal}
    ok(client.put("secrets/KEY", value="some-value", terms=terms))
    ok(client.enable("probe", hosts=[address], secrets={"KEY": "KEY"}))


def with_key(client: Client, url: str) -> dict[str, Any]:
    """The arguments of `probe_http` for a request that needs that secret."""
    placeholder = ok(client.call("probe_env"))["result"]["KEY"]
    return {"url": url, "headers": {"Authorization": f"Bearer {placeholder}"}}


def session(client: Client) -> str:
    own = {"name": "limits", "version": "1"}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": own}
    reply = client.post("mcp", jsonrpc="2.0", id=1, method="initialize", params=params)
    return reply.headers["mcp-session-id"]


def ping(client: Client, session: str) -> int:
    request = {"jsonrpc": "2.0", "id": 2, "method": "ping"}
    return client.send("POST", "mcp", request, **{"Mcp-Session-Id": session}).status_code


def dead_letters(client: Client, query: str = "") -> Any:
    return ok(client.get(f"services/ledger/dead-letters?{query}"))


def attachments(count: int) -> list[dict[str, str]]:
    return [{"name": name, "data": base64.b64encode(b"text").decode()} for name in names(count)]


def trigger(client: Client, text: str = "") -> Reply:
    action = {"tool": "probe_echo", "arguments": {"value": text}}
    return client.put(f"triggers/{fresh()}", cron="0 0 1 1 *", paused=True, **action)


def device(client: Client, **terms: Any) -> Reply:
    return client.post("devices", devices=[{"key": secrets.token_hex(32), **terms}])


def method(client: Client, service: str, name: str, /, **arguments: Any) -> Reply:
    ok(client.post(f"plugins/{service}", grant_requests=True))
    return client.post(f"services/{service}/methods/{name}", **arguments)


def write(client: Client, *steps: Any) -> Reply:
    """One transaction of the ledger's."""
    return method(client, "ledger", "write", steps=steps)
