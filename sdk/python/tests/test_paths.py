from random import Random
from urllib.parse import unquote

import httpx2
import pytest
from tenon_client._paths import file_path, origin

PIECES = [*"/.%?#&+= \\\n\0aé三🙂", "..", "%2e", "%2F", "%20"]


def test_a_path_arrives_as_it_was_given_or_is_refused() -> None:
    random, arrived = Random(1), 0
    for _ in range(5000):
        path = "".join(random.choices(PIECES, k=random.randrange(8)))
        parts = path.strip("/").split("/")
        if {"", ".", ".."} & set(parts):
            with pytest.raises(ValueError, match="cannot be a name"):
                file_path(path)
        else:
            sent = httpx2.URL(f"http://127.0.0.1/files/{file_path(path)}")
            assert [unquote(it) for it in sent.raw_path.decode().split("/")[2:]] == parts
            assert not sent.query
            arrived += 1
    assert 1000 < arrived < 5000


@pytest.mark.parametrize(
    "url", ["", "localhost:7878", "ftp://a", "http://", "http://a?", "http://u:p@a", "http://a:b"]
)
def test_what_is_no_hosts_url_is_refused(url: str) -> None:
    with pytest.raises(ValueError, match="URL"):
        origin(url)


def test_a_url_may_have_a_prefix() -> None:
    assert origin("https://example.com/tenon/") == "https://example.com/tenon"
