"""Counts that are reached in bulk, or only by many callers together."""

import hashlib
import hmac
import os
import secrets
import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

import attempts as to
from attempts import names
from capped import capped
from client import Client, Reply, assert_busy, assert_refused, fresh, ok
from host_process import eventually
from model import Model
from stated import MIB, Stated
from upstream import Upstream
from wire import Connection

SECRET = {"value": "some-value", "terms": {"hosts": ["example.com"]}}
IN_A_PLAN: dict[Stated, Callable[[list[str]], dict[str, Any]]] = {
    Stated("a workspace | 1,000 enabled"): lambda keys: {
        "plugins": {it: {"plugin": "time"} for it in keys}
    },
    Stated("a workspace | 1,000 secrets"): lambda keys: {
        "secrets": {it.upper(): SECRET for it in keys}
    },
}
MEMBERS = Stated("a workspace | 10,000 members")
USERS = Stated("people | 100,000 users")
SIGN_INS = Stated("people | 50 sign-ins")
PERSONAL = Stated("a secret | 10,000 personal")
AUTHORISATIONS = Stated("OAuth and OIDC | 1,000 authorisations")
SIGNED = Stated("tokens | 300,000 signed requests in 5 minutes")
APPROVALS = Stated("approvals | 1,000 with")
APPROVALS_BYTES = Stated("approvals | 32 MiB")
LISTED = Stated("threads | oldest 1,000")
PROJECTS = Stated("projects | 2,000 in")
LISTING = Stated("paths | 100,000 entries")
DEPTH = Stated("a workspace | 512 deep")


def plan(client: Client, **workspace: Any) -> Reply:
    return client.post("/v1/plan", workspaces={client.workspace: workspace})


def new_folder(client: Client) -> Path:
    """An empty one among the workspace's files, where it lies on the disk."""
    name = f"folder-{fresh()}"
    ok(client.send("PUT", f"files/{name}/first", b""))
    [folder] = client.host.log.parent.glob(f"data/workspaces/**/{name}")
    (folder / "first").unlink()
    return folder


@pytest.mark.parametrize("stated", IN_A_PLAN, ids=str)
def test_a_plan_fills_a_workspace_and_no_more(admin: Client, stated: Stated) -> None:
    client = admin.in_new_workspace()
    ok(plan(client, **IN_A_PLAN[stated](names(stated.number))))
    assert_refused(plan(client, **IN_A_PLAN[stated](["last"])), 409, stated.spelling)


@pytest.mark.heavy
def test_a_member_too_many_is_refused(client: Client) -> None:
    ok(plan(client, members={f"oidc:{it}": "member" for it in names(MEMBERS.number)}))
    assert_refused(client.put("members/oidc:last", role="member"), 409, MEMBERS.spelling)


@pytest.mark.heavy
def test_a_user_too_many_is_refused(tmp_path: Path) -> None:
    with capped(tmp_path) as client:
        for _ in range(20):
            ok(client.post("/v1/plan", users={fresh(): {} for _ in range(USERS.number // 20)}))
        assert_refused(client.post("/v1/users", name="last"), 409, USERS.spelling)


def test_a_sign_in_too_many_ends_the_oldest(client: Client) -> None:
    user, password = fresh(), "a long password"
    ok(client.new_member(user, password))
    logins = (
        client.as_stranger().post("/v1/login", user=user, password=password)
        for _ in range(SIGN_INS.number + 1)
    )
    tokens = [ok(it)["token"] for it in logins]
    statuses = [replace(client, token=it).get("/v1/me").status_code for it in reversed(tokens)]
    assert statuses == [200] * SIGN_INS.number + [401]


@pytest.mark.heavy
def test_a_personal_value_too_many_is_refused(client: Client) -> None:
    ok(client.put("secrets/KEY", terms={"hosts": ["example.com"], "personal": True}))
    for _ in range(PERSONAL.number):
        ok(client.as_new_end_user().put("secrets/KEY/mine", value="some-value"))
    assert_refused(client.put("secrets/KEY/mine", value="some-value"), 409, PERSONAL.spelling)


def test_an_authorisation_too_many_is_refused(client: Client, upstream: Upstream) -> None:
    to.oauth(client, f"{upstream.url}/token/0", is_personal=True)
    for _ in range(AUTHORISATIONS.number):
        ok(client.as_new_end_user().post("secrets/KEY/connect"))
    assert_busy(client.post("secrets/KEY/connect"), 503, AUTHORISATIONS.spelling)


@pytest.mark.heavy
def test_a_signed_request_too_many_is_refused(client: Client) -> None:
    key = ok(client.post("tokens", role="member", signing=True))["token"].encode()
    key_id, body = (hashlib.sha256(it).hexdigest() for it in (key, b""))

    def ask(connection: Connection) -> Reply:
        now, nonce = int(time.time()), secrets.token_hex(16)
        text = f"Tenon-HMAC\nGET\n/v1/me\n{body}\n{now}\n{nonce}"
        signature = hmac.new(key, text.encode(), "sha256").hexdigest()
        fields = f"key={key_id},timestamp={now},nonce={nonce},body={body},signature={signature}"
        connection.head("GET", "/v1/me", 0, Authorization=f"Tenon-HMAC {fields}")
        return connection.reply()

    with Connection(client) as connection:
        for _ in range(SIGNED.number):
            ok(ask(connection))
        assert_busy(ask(connection), 429, SIGNED.spelling)
    ok(client.call("probe_echo"))


@pytest.mark.parametrize(
    ("stated", "length"),
    [pytest.param(APPROVALS, 1, marks=pytest.mark.heavy), (APPROVALS_BYTES, MIB)],
    ids=str,
)
def test_a_workspaces_approvals_are_bounded(client: Client, stated: Stated, length: int) -> None:
    def ask() -> Reply:
        return client.as_new_end_user().call("probe_echo", value="x" * (length - 64))

    ok(client.put("policy/probe_echo", policy="ask"))
    for _ in range(stated.number // length):
        assert_refused(ask(), 403, "approval_required")
    assert_refused(ask(), 429, "a workspace", stated.spelling)


@pytest.mark.heavy
def test_only_so_many_approvals_of_runs_are_listed(client: Client, model: Model) -> None:
    def wait_for(calls: int) -> None:
        model.will_call("probe_echo", calls)
        thread = ok(client.post("threads", agent="a", message={"text": "hello"}))["id"]
        eventually(lambda: ok(client.get(f"threads/{thread}"))["run"]["status"] == "waiting")

    to.thread(client, model.url, tools=["probe_echo"])
    ok(client.put("policy/probe_echo", policy="ask"))
    for calls in [100] * (LISTED.number // 100) + [1]:
        wait_for(calls)
    assert len(ok(client.get("approvals"))["approvals"]) == LISTED.number


@pytest.mark.heavy
def test_a_project_too_many_is_refused(client: Client) -> None:
    for _ in range(PROJECTS.number // 100):
        person = client.as_new_token()
        for _ in range(100):
            ok(person.post("projects", name=fresh()))
    assert_refused(client.post("projects", name="last"), 409, PROJECTS.spelling)


def test_a_folder_with_an_entry_too_many_is_not_listed(client: Client) -> None:
    folder = new_folder(client)
    for name in names(LISTING.number):
        os.mknod(folder / name)
    assert len(ok(client.get(f"files/{folder.name}"))["entries"]) == LISTING.number
    (folder / "last").touch()
    assert_refused(client.get(f"files/{folder.name}"), 413, LISTING.spelling)
    shutil.rmtree(folder)


def test_folders_that_are_too_deep_stop_writes_until_they_are_gone(client: Client) -> None:
    folder = new_folder(client)
    folder.joinpath(*"d" * DEPTH.number).mkdir(parents=True)
    # A write that seems not to fit has the folders measured.
    client.put("quota", storage_bytes=MIB)
    assert_refused(client.send("PUT", "files/next", bytes(MIB)), 413, DEPTH.spelling)
    shutil.rmtree(folder)
    ok(client.send("PUT", "files/next", b"text"))
