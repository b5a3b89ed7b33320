"""The limits on the pages of the built-in services."""

import base64
import hashlib
import json
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import pytest
from bounds import Bound, Ceiling, Tally, cases
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from peer import Peer

import attempts as to
from client import Client, Reply, fresh, ok
from stated import Stated

SIGNER = Ed25519PrivateKey.generate()
SETTINGS = {
    "ota": {"keys": SIGNER.public_key().public_bytes_raw().hex()},
    "voiceprint": {"model": "m"},
}


def enable(client: Client, service: str) -> None:
    grant = {"config": SETTINGS.get(service, {})}
    ok(client.post(f"plugins/{service}", grant_requests=True, grant=grant))


def ask(client: Client, method: str, /, **arguments: Any) -> Reply:
    """`method` is `SERVICE.NAME`."""
    return client.send("POST", f"services/{method.replace('.', '/methods/')}", arguments)


def release(client: Client, patch: int = 0, notes: str = "") -> Reply:
    digest, version = hashlib.sha256(b"x").hexdigest(), f"1.0.{patch}"
    signature = SIGNER.sign(f"tenon-firmware-1\nlamp\n{version}\n1\n{digest}".encode()).hex()
    claim = f"size=1&sha256={digest}&signature={signature}&notes={notes}"
    return client.send("PUT", f"services/ota/http/firmware/lamp/{version}?{claim}", b"x")


def item(client: Client, name: str = "a", locale: str = "any", content: bytes = b"x") -> Reply:
    return client.send("PUT", f"services/content/http/items/{name}/{locale}?kind=audio", content)


def friend(client: Client) -> Client:
    """A new one, whom `client` knows by `name_of` it."""
    other = client.as_new_token()
    code = ok(ask(client, "social.invite"))["result"]["code"]
    ok(ask(other, "social.accept", code=code, name=name_of(other)))
    return other


def name_of(client: Client) -> str:
    return hashlib.sha256(str(client.token).encode()).hexdigest()[:12]


def message(client: Client, text: str = "x", **more: str) -> Reply:
    return ask(client, "social.send", to=name_of(friend(client)), text=text, **more)


def sound(client: Client, size: int) -> Reply:
    path = f"services/social/http/voice?to={name_of(friend(client))}&mime_type=audio/ogg"
    return client.send("PUT", path, bytes(size))


def member(client: Client, count: int) -> Reply:
    if count == 1:
        return ask(client, "social.create_group", name="all")
    return ask(client, "social.add_member", group="all", contact=name_of(friend(client)))


def letter(client: Client, count: int) -> Reply:
    if count == 1:
        ok(ask(client, "social.save_contact", contact=name_of(friend(client)), name="reader"))
    return ask(client, "social.send", to="reader", text="x")


def enrol(client: Client, name: str = "a", consent: str = "yes", count: int = 1) -> Reply:
    return ask(client, "voiceprint.enrol", name=name, consent=consent, recordings=[""] * count)


def recording(client: Client, size: int) -> Reply:
    wav = base64.b64encode(b"RIFF\0\0\0\0WAVE".ljust(size)).decode()
    return ask(client, "voiceprint.enrol", name="a", consent="yes", recordings=[wav])


def source(client: Client, path: str = "a.md", tags: list[str] | None = None) -> Reply:
    return ask(client, "knowledge.add", sources=[path], tags=tags or [])


def skill(
    client: Client,
    name: str = "a",
    description: str = "x",
    *,
    size: int = 0,
    padding: int = 0,
    paths: list[str] | None = None,
) -> Reply:
    text = f"---\nname: {name}\ndescription: {description}\n#{'x' * padding}\n---\n{fresh()}"
    files = [{"path": "SKILL.md", "text": text.ljust(size, "x")}]
    return ask(client, "skills.add", files=files + [{"path": p, "text": "x"} for p in paths or []])


BOUNDS = [
    Tally("ota.md | releases | 100 of", release, 409, is_heavy=True),
    Bound("ota.md | releases | 500 bytes", lambda c, n: release(c, notes="x" * n)),
    Tally(
        "telemetry.md | alerts | 64 rules",
        lambda c, n: ask(c, "telemetry.set_alert", name=f"n{n}", metric="custom.a", above=1),
        409,
    ),
    Bound("content.md | the catalog | An id has 64", lambda c, n: item(c, "x" * n)),
    Tally("content.md | an item | 50 locales", lambda c, n: item(c, locale=f"en-{n:03}"), 409),
    Tally(
        "content.md | entitlements | 1,000 of",
        lambda c, n: ask(c, "content.entitle", holder="administrator", items=f"n{n}*"),
        409,
        is_heavy=True,
    ),
    Tally(
        "social.md | one party | 200 contacts",
        lambda c, n: ask(c, "social.save_contact", name=f"n{n}"),
        409,
        is_heavy=True,
    ),
    Tally(
        "social.md | one party | 50 groups",
        lambda c, n: ask(c, "social.create_group", name=f"n{n}"),
        409,
    ),
    Tally("social.md | one party | 10 open", lambda c, _: ask(c, "social.invite"), 409),
    Tally("social.md | a group | 50 members", member, 409, is_heavy=True),
    Bound("social.md | a message | 2,000 letters", lambda c, n: message(c, "é" * n)),
    Bound("social.md | a message | 2 MiB", sound),
    Tally("social.md | an inbox | 500 messages", letter, 409, is_heavy=True),
    Bound("social.md | `request` | 64 bytes", lambda c, n: message(c, request="x" * n)),
    Ceiling("voiceprint.md | prints | A name has 64", lambda c, n: enrol(c, name="x" * n)),
    Ceiling("voiceprint.md | prints | a consent 500", lambda c, n: enrol(c, consent="x" * n)),
    Ceiling("voiceprint.md | an enrolment | 8 recordings", lambda c, n: enrol(c, count=n)),
    Ceiling("voiceprint.md | a recording | 2 MiB", recording),
    Bound("knowledge.md | tags | 32 for", lambda c, n: source(c, tags=to.names(n))),
    Bound("knowledge.md | tags | 64 characters", lambda c, n: source(c, tags=["x" * n])),
    Bound(
        "knowledge.md | a search | 2,000 characters",
        lambda c, n: ask(c, "knowledge.search", query="x" * n),
    ),
    Bound(
        "knowledge.md | a search | up to 25",
        lambda c, n: ask(c, "knowledge.search", query="x", limit=n),
    ),
    Ceiling(
        "knowledge.md | one call | 5,000 files",
        lambda c, n: ask(c, "knowledge.add", sources=to.names(n)),
    ),
    Ceiling(
        "knowledge.md | one call | 200 documents",
        lambda c, n: ask(c, "knowledge.remove", documents=to.names(n)),
    ),
    Bound(
        "memory.md | a fact or a lesson | 400 bytes",
        lambda c, n: ask(c, "memory.remember", fact="x" * n),
    ),
    Tally(
        "memory.md | facts | 300 for",
        lambda c, n: ask(c, "memory.remember", fact=f"Likes n{n}"),
        409,
        is_heavy=True,
    ),
    Bound("skills.md | a skill | 400 files", lambda c, n: skill(c, paths=to.names(n - 1))),
    Bound("skills.md | a skill | 240 bytes", lambda c, n: skill(c, paths=["x" * n])),
    Bound("skills.md | `SKILL.md` | 256 KiB", lambda c, n: skill(c, size=n)),
    Ceiling("skills.md | `SKILL.md` | 16 KiB", lambda c, n: skill(c, padding=n)),
    Bound("skills.md | `SKILL.md` | A name of 64", lambda c, n: skill(c, "x" * n)),
    Bound("skills.md | `SKILL.md` | 1,024 characters", lambda c, n: skill(c, "a", "é" * n)),
    Ceiling(
        "skills.md | `skills_run` | up to 590",
        lambda c, n: ask(c, "skills.run", name="a", script="a.sh", timeout_seconds=n),
    ),
]
METRIC_HOURS = Stated("telemetry.md | a batch | may be 800")
DROPPED: dict[Stated, Callable[[int], Any]] = {
    Stated("telemetry.md | metrics | 64 of"): lambda n: dict.fromkeys(to.names(n), 1),
    Stated("telemetry.md | metrics | A name has 32"): lambda n: {"x" * n: 1},
    Stated("telemetry.md | metrics | 128 bytes"): lambda n: {"a": "x" * n},
}
ITEM_VERSIONS = Stated("content.md | an item | last 10")
SKILL_VERSIONS = Stated("skills.md | versions | last 20")
SOURCE = Stated("knowledge.md | a document | 1,900 bytes")
RECALLED = Stated("memory.md | facts | 25 are told")
REQUESTS = Stated("social.md | `request` | last 32")


@pytest.mark.parametrize("bound", cases(BOUNDS))
def test_a_service_refuses_past_its_limit(client: Client, bound: Bound) -> None:
    enable(client, bound.stated.page.removesuffix(".md"))
    bound.check(client)


@pytest.fixture
def sensor(client: Client, held: ExitStack) -> Peer:
    enable(client, "telemetry")
    return Peer(held, client, registration=ok(client.post("registrations"))["token"])


def report(sensor: Peer, *readings: Any) -> Reply:
    return sensor.call("POST services/telemetry/methods/report", readings=readings)


@pytest.mark.parametrize("stated", DROPPED, ids=str)
def test_a_value_past_a_limit_is_dropped_with_its_cause(sensor: Peer, stated: Stated) -> None:
    within, past = (
        ok(report(sensor, {"custom": DROPPED[stated](stated.number + more)}))["result"]
        for more in [0, 1]
    )
    assert (within["dropped"], past["dropped"]) == (0, 1)
    assert stated.spelling in json.dumps(past["causes"])


def test_a_batch_spans_so_many_hours_of_metrics(sensor: Peer) -> None:
    now, metrics = int(time.time() * 1000), dict.fromkeys(to.names(40), 1)
    hours = range(METRIC_HOURS.number // len(metrics) + 1)
    readings = [{"at": now - hour * 3_600_000, "custom": metrics} for hour in hours]
    ok(report(sensor, *readings[:-1]))
    assert f"may be {METRIC_HOURS.number}" in report(sensor, *readings).text


def test_an_item_keeps_its_last_versions(client: Client) -> None:
    enable(client, "content")
    for name in to.names(ITEM_VERSIONS.number + 1):
        ok(item(client, content=name.encode()))
    oldest = [client.get(f"services/content/http/items/a/any/{n}").status_code for n in [1, 2]]
    assert oldest == [404, 200]


def test_a_skill_keeps_its_last_versions(client: Client) -> None:
    enable(client, "skills")
    for _ in range(SKILL_VERSIONS.number + 1):
        ok(skill(client))
    oldest = [ask(client, "skills.activate", name="a", version=n).status_code for n in [1, 2]]
    assert oldest == [404, 200]


def test_a_source_too_long_is_left_out(client: Client) -> None:
    def refused(length: int) -> Any:
        path = (f"{'x' * 99}/" * 18).ljust(length - 3, "x") + ".md"
        ok(client.send("PUT", f"files/{path}", b"text"))
        return ok(source(client, path))["result"]["refused"]

    enable(client, "knowledge")
    assert refused(SOURCE.number) == []
    assert SOURCE.spelling in str(refused(SOURCE.number + 1))


def test_so_many_facts_are_recalled(client: Client) -> None:
    enable(client, "memory")
    for name in to.names(RECALLED.number + 1):
        ok(ask(client, "memory.remember", fact=f"Likes {name}"))
    assert ask(client, "memory.recall", query="likes").text.count("Likes") == RECALLED.number


def test_only_a_senders_last_requests_are_known(client: Client) -> None:
    enable(client, "social")
    reader, requests = friend(client), to.names(REQUESTS.number + 1)
    for it in [*requests, requests[1], requests[0]]:
        ok(ask(client, "social.send", to=name_of(reader), text=f"<{it}>", request=it))
    inbox = ask(reader, "social.inbox").text
    assert (inbox.count(f"<{requests[0]}>"), inbox.count(f"<{requests[1]}>")) == (2, 1)
