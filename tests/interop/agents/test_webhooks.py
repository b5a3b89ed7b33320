"""Webhooks in and out, signed and verified by the library of standardwebhooks.com."""

import base64
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx2
import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from host import Host, http, new_name, parts
from host_process import eventually
from world import World

BODY = '{"type": "order.paid", "data": {"by": "Åse"}}'


def add_trigger(host: Host, **definition: Any) -> tuple[str, Webhook]:
    name = new_name("trigger")
    made = host.ask("PUT", f"/triggers/{name}", definition, token=host.admin_token)
    return name, Webhook(made["secret"])


def deliver(host: Host, name: str, signer: Webhook, minutes_ago: int = 0) -> httpx2.Response:
    at = datetime.now(UTC) - timedelta(minutes=minutes_ago)
    headers = {
        "webhook-id": "msg_1",
        "webhook-timestamp": str(int(at.timestamp())),
        "webhook-signature": signer.sign("msg_1", at, BODY),
    }
    return http.post(f"{host.url}/v1/hooks/default/{name}", content=BODY, headers=headers)


def test_a_signed_webhook_starts_an_agent_once(host: Host) -> None:
    agent = host.add_agent(titles=False)
    name, signer = add_trigger(host, webhook=True, agent=agent, message="An order came.")
    stranger = Webhook(base64.b64encode(b"not the secret of this trigger").decode())
    assert deliver(host, name, stranger).status_code == 403
    assert deliver(host, name, signer, minutes_ago=10).status_code == 403
    first, again = (deliver(host, name, signer).raise_for_status().json() for _ in range(2))
    assert first["id"] == again["id"]

    def completed() -> list[Any]:
        threads = host.ask("GET", "/threads", token=host.admin_token)["threads"]
        runs = [thread for thread in threads if thread["agent"] == agent and thread["run"]]
        return [thread for thread in runs if thread["run"]["status"] == "completed"]

    [thread] = eventually(completed)
    transcript = host.ask("GET", f"/threads/{thread['id']}/export", token=host.admin_token)
    [answer] = parts(transcript["events"], "text", "assistant")
    assert "An order came." in answer["text"]
    assert "Åse" in answer["text"]


def test_the_end_of_a_run_is_announced_with_a_signature(host: Host, world: World) -> None:
    url = f"http://{world.address}/webhook"
    name, verifier = add_trigger(host, event="run.completed", url=url)
    thread = host.begin(host.add_agent(), "Hello.")
    headers, body = world.webhooks.get(timeout=30)
    host.send("DELETE", f"/triggers/{name}", token=host.admin_token).raise_for_status()

    payload = verifier.verify(body, headers)
    assert payload["type"] == "run.completed"
    assert thread in str(payload["data"])
    with pytest.raises(WebhookVerificationError):
        verifier.verify(body.replace(b"completed", b"cancelled"), headers)
