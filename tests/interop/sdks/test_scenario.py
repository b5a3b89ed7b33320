"""The scenario of README.md: what each runner printed, and what the proxy saw it send."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

import pytest
import toolchains

from host import Host
from packages import SUITE
from proxy import Proxy, Seen
from stage import staged

RUNNERS = ["python-sync", "python-async", "typescript", "rust", "go", "dart", "dart-web"]
EXPECTED = [json.loads(line) for line in (SUITE / "expected.jsonl").read_text().splitlines()]


@dataclass
class Performance:
    process: CompletedProcess[str]
    proxy: Proxy


def command_of(request: pytest.FixtureRequest) -> list[str | Path]:
    match request.param:
        case "python-sync" | "python-async":
            script = SUITE / f"python/scenario_{request.param.removeprefix('python-')}.py"
            return [request.getfixturevalue("python"), "-X", "dev", script]
        case "typescript":
            return ["node", request.getfixturevalue("node_project") / "scenario.ts"]
        case "go":
            return [toolchains.build_go(request.getfixturevalue("go_project"), "scenario")]
        case "dart":
            return ["dart", "run", request.getfixturevalue("dart_project") / "bin/scenario.dart"]
        case "dart-web":
            project = request.getfixturevalue("dart_project")
            return ["node", toolchains.dart_for_node(project, "bin/scenario.dart")]
        case _:
            return [os.environ.get("RUST_SCENARIO") or pytest.skip("RUST_SCENARIO is not set")]


@pytest.fixture(scope="module", params=RUNNERS)
def performance(request: pytest.FixtureRequest, host: Host) -> Performance:
    command = command_of(request)
    with staged(host, host.add_workspace()) as stage:
        return Performance(stage.run(*command), stage.proxy)


@pytest.fixture
def proxy(performance: Performance) -> Proxy:
    return performance.proxy


def fates(requests: list[Seen]) -> list[int | str]:
    return [seen.fate for seen in requests]


def test_the_transcript_is_the_expected_one(performance: Performance) -> None:
    process = performance.process
    assert process.returncode == 0, process.stdout + process.stderr
    assert [json.loads(line) for line in process.stdout.splitlines()] == EXPECTED


def test_a_refused_token_is_replaced(proxy: Proxy) -> None:
    assert fates(proxy.saw("GET", "/v1/me")) == [200, 401, 200]


def test_a_failed_call_is_not_repeated(proxy: Proxy) -> None:
    calls = [proxy.saw("POST", f"/tools/{it}") for it in ("time_nwo", "time_between", "files_read")]
    assert [fates(call) for call in calls] == [[404], [400], [422]]


def test_a_cut_stream_resumes_from_its_last_event(proxy: Proxy) -> None:
    [send] = proxy.saw("POST", "Count to six.")
    streams = proxy.saw("GET", send.path.removesuffix("/messages") + "/events")
    assert fates(streams) == ["cut", 200]
    assert streams[1].headers["Last-Event-ID"] == "2"


def test_a_send_is_repeated_with_its_key(proxy: Proxy) -> None:
    first, second = sends = proxy.saw("POST", "Only once.")
    assert fates(sends) == ["lost", 200]
    assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"]


def test_each_thread_and_message_has_a_key_of_its_own(proxy: Proxy) -> None:
    posts = [it for it in proxy.saw("POST", "") if it.path.endswith(("/threads", "/messages"))]
    keys = [post.headers["Idempotency-Key"] for post in posts if post.fate != "lost"]
    assert len(set(filter(None, keys))) == len(keys) == 10


def test_a_broken_call_is_not_repeated_but_a_download_is(proxy: Proxy) -> None:
    assert fates(proxy.saw("POST", "once.txt")) == ["lost"]
    assert fates(proxy.saw("GET", "once.txt")) == ["lost", 200]


def test_a_refused_call_waits_as_long_as_it_was_told(proxy: Proxy) -> None:
    first, second = calls = proxy.saw("POST", "later.txt")
    assert fates(calls) == ["refused", 200]
    assert second.at - first.at >= 0.99


def test_listings_come_in_pages(proxy: Proxy) -> None:
    pages = [seen.path.partition("?")[0] for seen in proxy.saw("GET", "limit=2")]
    assert [page.rpartition("/")[2] for page in pages] == ["threads"] * 3 + ["messages"] * 2
