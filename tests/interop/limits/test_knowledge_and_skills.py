"""The limits of docs/knowledge.md and docs/skills.md that take more than one request to reach."""

import base64
import io
import os
import zipfile
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

import pytest
from test_built_in_services import ask, enable, skill, source
from test_built_in_tools import PNG

import attempts as to
from client import Client, Reply, assert_refused, ok
from crowd import AN_HOUR
from host_process import HostProcess, eventually
from model import Model
from stated import KIB, MIB, Stated

DOCUMENT = Stated("knowledge.md | a document | 16 MiB")
RESULTS = Stated("knowledge.md | a search | 5 results")
FOLDER = Stated("knowledge.md | one call | 50,000")
UNPACKED = Stated("skills.md | a skill | 32 MiB")
SENT = Stated("skills.md | a skill | 11 MiB")
BRIEF = Stated("skills.md | what an agent is told | 15 KiB")
PAGE = Stated("skills.md | `skills_read` | 30,000")
IMAGE = Stated("skills.md | `skills_read` | 5 MiB")
INSTRUCTIONS = b"---\nname: a\ndescription: x\n---\n"


def command(client: Client, folder: Path, *words: str) -> CompletedProcess[str]:
    settings = {"TENON_URL": client.host.url, "TENON_TOKEN": client.host.token}
    return HostProcess(folder, settings | {"TENON_WORKSPACE": client.workspace}).run(*words)


def ingested(client: Client, name: str, content: bytes, *statuses: str) -> Any:
    """The document, once it has one of `statuses`."""

    def settled() -> Any:
        [document] = ok(ask(client, "knowledge.list"))["result"]["items"]
        return document["status"] in statuses and document

    ok(client.post("plugins/knowledge", grant_requests=True, grant={"timeout_ms": AN_HOUR}))
    ok(client.send("PUT", f"files/{name}", content))
    ok(source(client, name))
    return eventually(settled, seconds=600)


def zipped_skill(client: Client, content: bytes) -> Reply:
    """With that as its file `a`."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as entries:
        entries.writestr("SKILL.md", INSTRUCTIONS)
        entries.writestr("a", content)
    enable(client, "skills")
    return ask(client, "skills.add", archive=base64.b64encode(packed.getvalue()).decode())


def test_a_text_too_long_fails(client: Client) -> None:
    document = ingested(client, "a.txt", b"x" * (DOCUMENT.number + 1), "indexing", "failed")
    assert DOCUMENT.spelling in document["error"]


@pytest.mark.heavy
def test_a_document_whose_last_page_takes_it_past_the_limit_fails(client: Client) -> None:
    # The file is within the limit, and the bars of its table are not.
    ok(client.enable("documents", files="read"))
    rows = (b"x" * (MIB - 1) + b"\n") * (DOCUMENT.number // MIB)
    document = ingested(client, "a.csv", rows, "indexing", "failed")
    assert f"{DOCUMENT.spelling} of text" in str(document)


def test_a_search_and_a_reading_give_so_many_passages(client: Client) -> None:
    sections = (f"# {it}\n\n{f'tea {it} ' * 100}\n\n" for it in to.names(RESULTS.number + 1))
    ingested(client, "a.md", "".join(sections).encode(), "ready", "failed")
    found = ok(ask(client, "knowledge.search", query="tea"))["result"]
    read = ok(ask(client, "knowledge.read", document="a.md"))["result"]
    assert [len(it["passages"]) for it in [found, read]] == [RESULTS.number] * 2


@pytest.mark.heavy
def test_a_folder_of_too_many_files_is_refused(client: Client, tmp_path: Path) -> None:
    enable(client, "knowledge")
    (folder := tmp_path / "notes").mkdir()
    (first := folder / "first.md").touch()
    for name in to.names(FOLDER.number):
        os.link(first, f"{folder}/{name}.md")
    done = command(client, tmp_path, "knowledge", "add", str(folder))
    assert done.returncode
    assert FOLDER.spelling in done.stderr


def test_an_archive_that_holds_too_much_is_refused(client: Client) -> None:
    room = UNPACKED.number - len(INSTRUCTIONS)
    ok(zipped_skill(client, bytes(room)))
    assert_refused(zipped_skill(client, bytes(room + 1)), 400, UNPACKED.spelling)


def test_a_folder_too_large_to_send_is_refused(client: Client, tmp_path: Path) -> None:
    enable(client, "skills")
    (folder := tmp_path / "a").mkdir()
    (folder / "SKILL.md").write_bytes(INSTRUCTIONS)
    for more in [0, 1]:
        (folder / "a").write_bytes(bytes(SENT.number - len(INSTRUCTIONS) + more))
        done = command(client, tmp_path, "skill", "add", str(folder))
        assert bool(done.returncode) == (SENT.spelling in done.stderr) == bool(more), done.stderr


def test_a_page_of_a_skills_file_ends_at_its_limit(client: Client) -> None:
    ok(zipped_skill(client, "§".encode() * (PAGE.number + 1)))
    page = ok(ask(client, "skills.read", name="a", path="a"))["result"]
    assert (page["content"], page["next_offset"]) == ("§" * PAGE.number, PAGE.number)


def test_a_skills_image_too_large_is_refused(client: Client) -> None:
    def read(size: int) -> Reply:
        ok(zipped_skill(client, PNG.ljust(size)))
        return ask(client, "skills.read", name="a", path="a")

    ok(read(IMAGE.number))
    assert_refused(read(IMAGE.number + 1), 422, IMAGE.spelling)


def test_an_agent_is_told_of_only_so_many_skills(client: Client, model: Model) -> None:
    enable(client, "skills")
    # Each has a line of 1 KiB, which leaves no room for the shortest after them.
    description = "~" * (KIB - len("\n- n00: "))
    for number in range(count := BRIEF.number // KIB):
        ok(skill(client, f"n{number:02}", description))
    ok(skill(client, "z"))
    to.converse(client, model.url, "hello", tools=["skills_*"])
    told = model.asked[0]["messages"][0]["content"]
    assert told.count(description) == count
    assert "- z:" not in told
    assert "There are more" in told
