"""What the host takes from a server of tokens, and how often it asks."""

import base64
from pathlib import Path

import attempts as to
from capped import capped
from client import Client, Reply, assert_refused, ok
from stated import Stated
from upstream import Upstream

ANSWER = Stated("OAuth and OIDC | 1 MiB")
RENEWALS = Stated("OAuth and OIDC | 30 renewals")
JWT = Stated("OAuth and OIDC | 32 KiB")


def use_key(client: Client, upstream: Upstream) -> Reply:
    return client.call("probe_http", **to.with_key(client, f"{upstream.url}/refusing"))


def test_an_answer_that_is_too_long_gives_no_token(client: Client, upstream: Upstream) -> None:
    to.oauth(client, f"{upstream.url}/token/{ANSWER.number}")
    ok(use_key(client, upstream))
    to.oauth(client, f"{upstream.url}/token/{ANSWER.number + 1}")
    assert_refused(use_key(client, upstream), 422, ANSWER.spelling)


def test_a_token_that_is_always_refused_is_renewed_only_so_often(
    client: Client, upstream: Upstream
) -> None:
    to.oauth(client, f"{upstream.url}/token/0")
    replies = (use_key(client, upstream) for _ in range(4 * RENEWALS.number))
    count, refusal = next(it for it in enumerate(replies) if not it[1].is_success)
    assert count >= RENEWALS.number
    assert_refused(refusal, 422, "too often")


def test_a_jwt_that_is_too_long_is_not_checked(tmp_path: Path, upstream: Upstream) -> None:
    header = base64.urlsafe_b64encode(b'{"alg":"RS256"}').decode()
    flags = [f"--oidc-issuer={upstream.url}", "--oidc-audience=limits"]
    with capped(tmp_path, *flags) as admin:
        most, past = (
            Client(admin.host, f"{header}.e30.".ljust(length, "A")).get("/v1/me")
            for length in [JWT.number, JWT.number + 1]
        )
    assert JWT.spelling not in most.text
    assert_refused(past, 401, JWT.spelling)
