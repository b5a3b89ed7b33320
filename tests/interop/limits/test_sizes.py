"""What one request may hold: the most passes, and one more is refused with the limit's number."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from contracts import tool

import attempts as to
from attempts import hosts, names
from client import Client, Reply, assert_refused, fresh, ok
from components import asking_for_random, component, with_core_instances
from stated import Stated


@dataclass
class Size:
    quote: str
    status: int
    attempt: Callable[[Client, int], Reply]
    says: str | None = None
    """Where the error does not have the number as the docs spell it."""
    slack: int | None = 0
    """What the attempt adds to its size, such as quotes. `None` if it cannot pass at any size."""

    def __post_init__(self) -> None:
        self.stated = Stated(self.quote)


def x(length: int) -> str:
    return "x" * length


def tables(kind: str, count: int) -> str:
    return "".join(f"[service.{kind}.{name}]\n" for name in names(count))


def vectors_of_lengths(client: Client, count: int) -> Reply:
    return to.write(
        client, *({"put_with_vector": [f"{n}", 1, [1] * (n + 1)]} for n in range(count))
    )


def days_ago(days: int) -> str:
    return f"{datetime.now(UTC) - timedelta(days):%Y-%m-%dT%H:%M:%SZ}"


def script(client: Client, length: int) -> Reply:
    ok(client.enable("js"))
    lease = ok(client.post("sandboxes", drivers=["js"]))["id"]
    return client.post(f"sandboxes/{lease}/exec", script="1".ljust(length))


def embed(client: Client, count: int) -> Reply:
    ok(to.model(client, "m"))
    return client.post("openai/embeddings", model="m", input=names(count))


def message(client: Client, **fields: object) -> Reply:
    return client.post(f"{to.thread(client, to.NOWHERE)}/messages", **fields)


SIZES = [
    Size(
        "time for a call | up to 24 h",
        400,
        lambda c, n: c.enable("probe", timeout_ms=n * 1000),
        "24h",
    ),
    Size(
        "memory for a call | up to 4 GiB",
        400,
        lambda c, n: c.enable("probe", memory_bytes=n),
        "4GiB",
    ),
    Size("calls | Nested 8 deep", 422, lambda c, n: c.call("probe_recurse", depth=n)),
    Size(
        "values | JSON 127 levels",
        400,
        lambda c, n: c.send("POST", "tools/probe_echo", to.nested(n)),
        "128 or more",
    ),
    Size("values | 1,000 parts", 422, lambda c, n: to.run(c, tool(files=n))),
    Size("an instance | 16 memories", 400, lambda c, n: to.run(c, component("(memory 0)" * n))),
    Size(
        "an instance | 32 tables", 400, lambda c, n: to.run(c, component("(table 1 funcref)" * n))
    ),
    Size(
        "an instance | 200,000 elements",
        400,
        lambda c, n: to.run(c, component(f"(table {n} funcref)")),
    ),
    Size("an instance | 256 core instances", 400, lambda c, n: to.run(c, with_core_instances(n))),
    Size(
        "an instance | 1,024 open files",
        422,
        lambda c, n: c.call("probe_fs_hold", count=n),
        slack=8,
    ),
    Size(
        "an instance | 1 MiB of random bytes",
        422,
        lambda c, n: to.run(c, asking_for_random(n)),
        "1048576",
    ),
    Size(
        "key-value storage | keys and bucket names of 512",
        422,
        lambda c, n: c.call("probe_kv_set", key=x(n), value=""),
    ),
    Size(
        "key-value storage | bucket names of 512",
        422,
        lambda c, n: c.call("probe_kv_keys", bucket=x(n)),
    ),
    Size(
        "key-value storage | values of 1 MiB",
        422,
        lambda c, n: c.call("probe_kv_set", key="k", value=x(n)),
    ),
    Size(
        "key-value storage | batches of 256",
        422,
        lambda c, n: c.call("probe_kv_get_many", keys=names(n)),
    ),
    Size(
        "paths | 4,096 bytes",
        400,
        lambda c, n: c.send("PUT", "files/" + ((x(99) + "/") * 41)[:n], b""),
        slack=8,
    ),
    Size("paths | 128 levels", 400, lambda c, n: c.send("PUT", "files/" + "/".join(x(n)), b"")),
    Size("a plugin | a manifest of 64 KiB", 400, lambda c, n: to.manifest(c, "", length=n)),
    Size("a plugin | a name of 40", 400, lambda c, n: c.install(x(n), component())),
    Size("a grant | 256 each of hosts", 400, lambda c, n: c.enable("probe", hosts=hosts(n))),
    Size(
        "a grant | 256 each of hosts, settings",
        400,
        lambda c, n: c.enable("probe", config=dict.fromkeys(names(n), "")),
    ),
    Size(
        "a grant | 256 each of hosts, settings and patterns",
        400,
        lambda c, n: c.enable("probe", tools=names(n)),
    ),
    Size("a grant | 32 secrets", 400, to.with_secrets),
    Size(
        "a grant | 1 MiB of settings", 400, lambda c, n: c.enable("probe", config={"k": x(n - 1)})
    ),
    Size(
        "a workspace | a name of 63",
        400,
        lambda c, n: c.post("/v1/workspaces", name=x(n), plugins={}),
    ),
    Size(
        "patterns for tools | 256 in a list",
        400,
        lambda c, n: c.post("tokens", role="member", tools=names(n)),
    ),
    Size(
        "patterns for tools | 256 bytes each",
        400,
        lambda c, n: c.post("tokens", role="member", tools=[x(n)]),
    ),
    Size("a secret | to 16 KiB", 400, lambda c, n: to.secret(c, x(n)), "16384"),
    Size("a secret | 64 hosts", 400, lambda c, n: to.secret(c, host_count=n)),
    Size("people | names of 255", 400, lambda c, n: c.post("/v1/users", name=x(n))),
    Size("people | passwords of 1,024", 400, lambda c, n: c.new_member(fresh(), x(n))),
    Size(
        "tokens | a life of 10 years",
        400,
        lambda c, n: c.post("tokens", role="member", expires_in=n),
    ),
    Size("records | pages of 1,000", 400, lambda c, n: c.get(f"calls?limit={n}")),
    Size("models | 2,048 texts", 400, embed, slack=None),
    Size("models | 10 retries", 400, lambda c, n: to.model(c, retries=n)),
    Size("models | 8 fallbacks", 400, to.with_fallbacks),
    Size(
        "models | 64 options",
        400,
        lambda c, n: to.model(c, options=dict.fromkeys(names(n), "")),
        slack=None,
    ),
    Size("agents | Instructions of 128 KiB", 413, lambda c, n: to.agent(c, instructions=x(n))),
    Size("agents | a description of 2 KiB", 413, lambda c, n: to.agent(c, description=x(n))),
    Size("agents | config of 32 KiB", 413, lambda c, n: to.agent(c, config={"k": x(n)}), slack=64),
    Size("agents | 10,000 steps", 400, lambda c, n: to.agent(c, max_steps=n)),
    Size("threads | 1 MiB of text", 413, lambda c, n: message(c, text=x(n))),
    Size("threads | 16 attachments", 400, lambda c, n: message(c, attachments=to.attachments(n))),
    Size("threads | pages of 200", 400, lambda c, n: c.get(f"threads?limit={n}")),
    Size(
        "projects | shared with up to 256",
        400,
        lambda c, n: c.post(
            "projects", name=fresh(), shared_with=[f"oidc:{it}" for it in names(n)]
        ),
    ),
    Size("triggers | 64 KiB each", 413, lambda c, n: to.trigger(c, x(n)), slack=256),
    Size(
        "a manifest | 64 collections",
        400,
        lambda c, n: to.manifest(c, tables("collections", n)),
        slack=None,
    ),
    Size(
        "a manifest | 64 series", 400, lambda c, n: to.manifest(c, tables("series", n)), slack=None
    ),
    Size(
        "a manifest | 16 indexes",
        400,
        lambda c, n: to.collection(c, "".join(f"indexes.{it} = ['a']\n" for it in names(n))),
        slack=None,
    ),
    Size(
        "a manifest | of 8 fields",
        400,
        lambda c, n: to.collection(c, f"indexes.a = {names(n)}"),
        slack=None,
    ),
    Size(
        "a manifest | 8 fields each in `text`",
        400,
        lambda c, n: to.collection(c, f"text = {names(n)}"),
        slack=None,
    ),
    Size(
        "a manifest | Names of 40",
        400,
        lambda c, n: to.manifest(c, f"[service.series.{x(n)}]"),
        slack=None,
    ),
    Size("a document | 256 KiB", 422, lambda c, n: to.write(c, {"put": ["a", x(n - 2)]})),
    Size("a document | a key of 512", 422, lambda c, n: to.write(c, {"put": [x(n), 1]})),
    Size(
        "a document | 2 KiB in the fields",
        422,
        lambda c, n: to.write(c, {"put": ["a", {"group": x(n)}]}),
        slack=16,
    ),
    Size(
        "a document | 64 KiB of searchable",
        422,
        lambda c, n: to.write(c, {"put": ["a", {"text": x(n)}]}),
        slack=1,
    ),
    Size(
        "a document | 256 values", 400, lambda c, n: to.write(c, {"put": ["a", {"tags": names(n)}]})
    ),
    Size(
        "a read | a page of 256 documents",
        400,
        lambda c, n: to.method(c, "ledger", "find", limit=n),
    ),
    Size(
        "a read | 256 documents, edges",
        400,
        lambda c, n: to.method(c, "ledger", "edges", source="a", limit=n),
    ),
    Size(
        "a read | 256 documents, edges or hits",
        400,
        lambda c, n: to.method(c, "ledger", "search", text="a", limit=n),
    ),
    Size(
        "a transaction | 1,000 writes",
        400,
        lambda c, n: to.write(c, *({"delete": it} for it in names(n))),
    ),
    Size("a read | 256 keys", 400, lambda c, n: to.write(c, {"read_together": names(n)})),
    Size(
        "a transaction | 1,000 reads",
        400,
        lambda c, n: to.write(c, *({"read": it} for it in names(n)), {"delete": "a"}),
    ),
    Size("a search | 32 filters", 400, lambda c, n: to.write(c, {"search": names(n)})),
    Size("an event or a timer | 1,000 callers", 400, lambda c, n: to.write(c, {"tell": names(n)})),
    Size("a search | 8 KiB of text", 422, lambda c, n: to.method(c, "ledger", "search", text=x(n))),
    Size(
        "vectors | 4,096 finite",
        400,
        lambda c, n: to.write(c, {"put_with_vector": ["a", 1, [1] * n]}),
    ),
    Size("vectors | 16 different lengths", 400, vectors_of_lengths),
    Size(
        "an edge | 256 KiB of data",
        422,
        lambda c, n: to.write(c, {"link": ["a", "b", x(n)]}),
        slack=64,
    ),
    Size("an edge | 512 bytes each", 422, lambda c, n: to.write(c, {"link": [x(n), x(n), 1]})),
    Size(
        "a series | keys of 512",
        422,
        lambda c, n: to.write(c, {"append": ["readings", x(n), [[1, 1]]]}),
    ),
    Size("a blob | a name of 512", 422, lambda c, n: to.write(c, {"keep": [x(n), "text"]})),
    Size(
        "an event or a timer | 64 KiB of data",
        422,
        lambda c, n: to.write(c, {"set_timer": ["a", 1 << 42, x(n - 2)]}),
    ),
    Size(
        "an event or a timer | A topic of 64",
        400,
        lambda c, n: to.write(c, {"publish": [x(n), 1, None]}),
    ),
    Size(
        "an event or a timer | name of 512",
        422,
        lambda c, n: to.write(c, {"set_timer": [x(n), 1 << 42, 1]}),
    ),
    Size(
        "records | 500 steps",
        400,
        lambda c, n: c.get(f"activity?step=86400&since={days_ago(n)}"),
        slack=2,
    ),
    Size(
        "a transaction | 8 MiB in all",
        422,
        lambda c, n: to.write(c, *({"put": [it, x(n // 64)]} for it in names(64))),
        slack=None,
    ),
    Size(
        "sandboxes.md | a script, with its arguments and environment | 120 KiB",
        400,
        script,
        slack=64,
    ),
    Size("devices.md | devices | A name has 24", 400, lambda c, n: to.device(c, name=x(n))),
    Size("devices.md | `--tool` | 16 patterns", 400, lambda c, n: to.device(c, tools=names(n))),
]
LINKS = Stated("paths | 40 links")
SHORTEST_SECRET = Stated("a secret | 4 bytes")


@pytest.mark.parametrize("size", SIZES, ids=lambda it: str(it.stated))
def test_the_most_passes_and_one_more_is_refused(client: Client, size: Size) -> None:
    most = size.stated.number
    if size.slack is not None:
        ok(size.attempt(client, most - size.slack))
    assert_refused(size.attempt(client, most + 1), size.status, size.says or size.stated.spelling)


def test_a_path_leads_through_so_many_links(admin: Client, tmp_path: Path) -> None:
    (tmp_path / "0").write_text("text")
    for count in range(1, LINKS.number + 2):
        (tmp_path / str(count)).symlink_to(str(count - 1))
    client, mount = replace(admin, workspace=fresh()), {"path": str(tmp_path), "access": "read"}
    ok(admin.post("/v1/workspaces", name=client.workspace, mount=mount, plugins={}))
    ok(client.enable("probe", files="read"))
    ok(client.call("probe_fs_read", path=str(LINKS.number)))
    assert_refused(client.call("probe_fs_read", path=str(LINKS.number + 1)), 422, "loop")


def test_a_secret_has_a_least_length_too(client: Client) -> None:
    ok(to.secret(client, x(SHORTEST_SECRET.number)))
    assert_refused(to.secret(client, x(SHORTEST_SECRET.number - 1)), 400, SHORTEST_SECRET.spelling)
