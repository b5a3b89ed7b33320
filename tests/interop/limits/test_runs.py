"""What a run keeps, and what it tells its model and its services."""

import base64
import json
import os
from pathlib import Path
from typing import Any

import pytest
from contracts import tool

import attempts as to
from client import Client, assert_refused, fresh, ok
from components import with_manifest
from host_process import eventually
from model import Model
from stated import KIB, MIB, REPOSITORY, Stated

FILES = Stated("threads | 16 files")
MEDIA = Stated("threads | 16 MiB")
LOG = Stated("threads | 256 MiB")
BRIEF = Stated("a briefing | 16 KiB")
BRIEFING = Stated("a briefing | 48 KiB")
TEXT = Stated("`host:run.finished` | 8 KiB")
DETAIL = Stated("`host:run.finished` | 1 KiB")
REPORT = Stated("`host:run.finished` | 96 KiB")


def test_a_result_keeps_so_many_files(client: Client, model: Model) -> None:
    ok(client.install(name := fresh(), tool(files=FILES.number + 1)))
    ok(client.enable(name))
    model.will_call(f"{name}_get")
    thread = to.thread(client, model.url, tools=[f"{name}_*"])
    ok(client.post(f"{thread}/messages", text="hello"))
    to.ended(client, thread)
    assert client.get(f"{thread}/messages").text.count('"mime_type"') == FILES.number


def test_the_oldest_images_are_left_out_of_a_request(client: Client, model: Model) -> None:
    thread, each = to.thread(client, model.url), MEDIA.number // 8
    for length in [each] * 8 + [16]:
        data = base64.b64encode(b"\x89PNG\r\n\x1a\n".ljust(length)).decode()
        image = {"name": "a.png", "mime_type": "image/png", "data": data}
        ok(client.post(f"{thread}/messages", attachments=[image]))
        assert to.ended(client, thread)["status"] == "completed"
    assert [json.dumps(it).count("data:image/png") for it in model.asked[-2:]] == [8, 8]


@pytest.mark.heavy
def test_a_full_thread_takes_no_more(client: Client, model: Model) -> None:
    thread = to.thread(client, model.url)
    for _ in range(LOG.number // MIB):
        ok(client.post(f"{thread}/messages", text="x" * MIB))
        to.ended(client, thread)
        model.asked.clear()
    assert_refused(client.post(f"{thread}/messages", text="x"), 413, LOG.spelling)


def test_briefings_are_cut_and_one_too_many_is_left_out(client: Client, model: Model) -> None:
    copies = to.names(BRIEFING.number // BRIEF.number + 1)
    for name in copies:
        ok(client.post(f"plugins/{name}", plugin="ledger", grant={"events": ["host:run.starting"]}))
    to.converse(client, model.url, "x" * BRIEF.number, tools=[f"{it}_*" for it in copies])
    told = model.asked[0]["messages"][0]["content"]
    briefs = [it for it in told.split("\n\n") if it.startswith("The ledger")]
    assert {len(it.removesuffix("…")) for it in briefs} == {BRIEF.number}
    assert len(briefs) == BRIEFING.number // len(briefs[0].encode())


def test_a_finished_run_is_told_in_short(client: Client, model: Model) -> None:
    manifest = (REPOSITORY / "tests/fixtures/ledger/plugin.toml").read_text()
    manifest = manifest.replace('"moved"', '"host:run.finished"').replace('"ledger"', '"listener"')
    ledger = Path(os.environ["LEDGER_WASM"]).read_bytes()
    ok(client.install("listener", with_manifest(manifest, ledger)))
    ok(client.enable("listener", events=["host:run.finished"]))
    for turn in range(REPORT.number // TEXT.number):
        model.will_call("probe_echo", value="x" * DETAIL.number)
        model.replies[-1]["content"] = f"turn {turn} ".ljust(TEXT.number + 1, "x")
    to.converse(client, model.url, "first", tools=["probe_echo", "listener_*"])

    def heard() -> Any:
        found = client.post("services/listener/methods/find", collection="heard")
        events = (it["value"]["data"] for it in ok(found)["result"]["items"])
        return next((it["messages"] for it in events if "messages" in it), None)

    told = eventually(heard)
    longest = {
        it["role"]: len(it["text"].rstrip("…"))
        for it in sorted(told, key=lambda it: len(it["text"]))
    }
    assert longest == {"user": 5, "assistant": TEXT.number} | dict.fromkeys(
        ["call", "result"], DETAIL.number
    )
    assert (told[0]["text"], told[-1]["text"]) == ("first", "done")
    assert "turn 0 " not in json.dumps(told)
    assert (
        REPORT.number - TEXT.number - 4 * KIB < sum(len(it["text"]) for it in told) < REPORT.number
    )
