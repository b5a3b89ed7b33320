"""Input that could not be read whole. That there is an answer at all shows that it was not."""

from dataclasses import dataclass

import pytest

import attempts as to
from client import Client, Reply, assert_refused, fresh, ok
from stated import GIB, KIB, MIB, TIB, Stated
from upstream import Upstream
from wire import Connection

IN_BUFFERS = 32 * MIB
"""What the two sockets may hold between them, with room to spare."""


@dataclass
class Body:
    quote: str
    request: str
    says: tuple[str, ...] = ()
    envelope: int = 0
    has_token: bool = True
    media_type: str = "application/json"

    def __post_init__(self) -> None:
        self.stated = Stated(self.quote)

    def begin(self, client: Client, length: int | None) -> Connection:
        connection = Connection(client if self.has_token else client.as_stranger())
        method, path = self.request.split()
        connection.head(method, path, length, **{"Content-Type": self.media_type})
        return connection

    def assert_is_refused(self, connection: Connection) -> None:
        number = [] if self.envelope else [self.stated.spelling]
        assert_refused(connection.reply(), 413, *number, *self.says)


PAYLOAD, ITS_FLAG = "arguments; result | 16 MiB", ("--max-payload",)
NO_TOKEN = "HTTP | 16 KiB with no token"
BODIES = [
    Body(PAYLOAD, "POST tools/probe_echo", ITS_FLAG),
    Body(PAYLOAD, "POST services/ledger/methods/write", ITS_FLAG),
    Body(PAYLOAD, "POST mcp", ITS_FLAG, envelope=64 * KIB),
    Body(PAYLOAD, "POST threads", ITS_FLAG),
    Body(PAYLOAD, "POST openai/chat/completions", ITS_FLAG),
    Body(PAYLOAD, "POST openai/responses", ITS_FLAG),
    Body(PAYLOAD, "POST openai/embeddings", ITS_FLAG),
    Body(PAYLOAD, "POST openai/audio/speech", ITS_FLAG),
    Body(
        "models | 26 MiB to transcribe",
        "POST openai/audio/transcriptions",
        media_type="multipart/form-data; boundary=b",
    ),
    Body("a component | 256 MiB", "POST /v1/plugins", ("--max-component",)),
    Body("an uploaded file | 1 GiB", "PUT files/large", ("--max-upload",)),
    Body("HTTP | 2 MiB", "POST tokens"),
    Body(NO_TOKEN, "POST /v1/login", has_token=False),
    Body(NO_TOKEN, "POST /v1/session", has_token=False),
    Body(NO_TOKEN, "POST /v1/invitations/none", has_token=False),
    Body("HTTP | 128 KiB for a webhook", "POST /v1/hooks/default/none", has_token=False),
    Body(
        "peer-protocol.md | an offer | 32 KiB",
        "POST peers/webrtc",
        has_token=False,
        media_type="application/sdp",
    ),
]
HEAD = Stated("HTTP | 256 KiB of headers")
FIELDS = Stated("HTTP | 100 fields")
OUTBOUND = Stated("outbound HTTP | 1 GiB")
REDIRECTS = Stated("a download or a pull | 10 redirects")
ANSWER = Stated("providers.md | A line, an event or a JSON object of a response | 32 MiB")
COMPONENT = Stated("a component | 256 MiB")
INDEX = Stated("catalogs and keys | an index of 32 MiB")
TAGS = Stated("a download or a pull | 200 pages")


@pytest.mark.parametrize("body", BODIES, ids=lambda it: it.request)
def test_a_declared_length_is_refused_before_any_of_the_body(client: Client, body: Body) -> None:
    for length in [body.stated.number + body.envelope + 1, 5 * TIB]:
        with body.begin(client, length) as connection:
            body.assert_is_refused(connection)


@pytest.mark.parametrize(
    "body", [it for it in BODIES if it.stated.number < GIB], ids=lambda it: it.request
)
def test_a_body_with_no_end_is_refused_at_its_limit(client: Client, body: Body) -> None:
    with body.begin(client, None) as connection:
        assert connection.offer_chunks(body.stated.number + IN_BUFFERS)
        body.assert_is_refused(connection)


def test_headers_with_no_end_are_refused(client: Client) -> None:
    with Connection(client) as connection:
        connection.head("GET", "tools", 0, Padding="x" * (HEAD.number - KIB))
        ok(connection.reply())
        connection.socket.sendall(b"GET /healthz HTTP/1.1\r\nPadding: ")
        assert connection.offer(b"x" * 4 * KIB, HEAD.number + IN_BUFFERS)
        assert connection.reply().status_code == 431


def test_a_header_too_many_is_refused(client: Client) -> None:
    usual = len(client.headers()) + len(["Host", "Content-Length"])
    for count, status in [(FIELDS.number, 200), (FIELDS.number + 1, 431)]:
        with Connection(client) as connection:
            connection.head("GET", "tools", 0, **dict.fromkeys(to.names(count - usual), "x"))
            assert connection.reply().status_code == status


@pytest.mark.parametrize(
    "path", ["tools/probe_echo", "mcp", "tokens", "threads", "openai/chat/completions", "/v1/plan"]
)
@pytest.mark.parametrize("opening", [b"[", b'{"a":'])
def test_nesting_with_no_end_is_refused(client: Client, path: str, opening: bytes) -> None:
    assert client.send("POST", path, opening * 400_000).status_code == 400


def test_a_manifest_that_is_nested_all_the_way_is_refused(client: Client) -> None:
    assert_refused(to.manifest(client, "config = " + "[" * 60_000), 400, "manifest")


def test_a_guest_is_not_given_a_response_of_a_terabyte(client: Client, upstream: Upstream) -> None:
    ok(client.enable("probe", hosts=[upstream.address]))
    reply = client.call("probe_http_stream", url=f"{upstream.url}/huge")
    assert_refused(reply, 422, OUTBOUND.spelling)


@pytest.mark.parametrize("answer", ["endless", "bomb"])
def test_a_guest_that_gathers_an_answer_with_no_end_meets_its_memory(
    client: Client, upstream: Upstream, answer: str
) -> None:
    # The host inflates the answers to a guest that has a secret, in order to search them.
    ok(client.put("secrets/KEY", value="some-value", terms={"hosts": [upstream.url]}))
    grant = {"hosts": [upstream.address], "secrets": {"KEY": "KEY"}, "memory_bytes": 8 * MIB}
    ok(client.enable("probe", **grant))
    assert_refused(
        client.call("probe_http", url=f"{upstream.url}/{answer}"), 422, "8 MiB", "--memory"
    )


def test_a_models_answer_with_no_end_is_refused(client: Client, upstream: Upstream) -> None:
    ok(to.model(client, "m", f"{upstream.url}/endless", retries=0))
    messages = [{"role": "user", "content": "hello"}]
    reply = client.post("openai/chat/completions", model="m", messages=messages)
    assert_refused(reply, 502, ANSWER.spelling)


@pytest.mark.parametrize("answer", ["endless", "huge"])
def test_a_catalog_with_no_end_is_refused(client: Client, upstream: Upstream, answer: str) -> None:
    reply = client.get(f"/v1/catalog?url={upstream.url}/{answer}/index.json")
    assert_refused(reply, 400, INDEX.spelling)


def test_a_download_is_held_to_its_size_and_its_redirects(
    client: Client, upstream: Upstream
) -> None:
    def install(path: str) -> Reply:
        return client.send("POST", f"/v1/plugins?name={fresh()}&source={upstream.url}/{path}")

    assert_refused(install("huge"), 400, COMPONENT.spelling, "--max-component")
    ok(install(f"redirect/{REDIRECTS.number}"))
    assert_refused(install(f"redirect/{REDIRECTS.number + 1}"), 400, REDIRECTS.spelling)


def test_tags_with_no_end_are_not_all_read(client: Client, upstream: Upstream) -> None:
    reply = client.send("POST", f"/v1/plugins?source=oci://{upstream.address}/tagged")
    assert_refused(reply, 400, f"{TAGS.spelling} pages")
