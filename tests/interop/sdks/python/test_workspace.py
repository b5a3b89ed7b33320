"""The methods that the scenario does not reach."""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import pytest
from tenon_client import Tenon, Workspace, errors

from host import Host


def test_a_large_file_goes_up_and_down_in_pieces(workspace: Workspace, tmp_path: Path) -> None:
    content, local = Random(1).randbytes(3_000_000), tmp_path / "large"
    local.write_bytes(content)
    assert workspace.files.put("large.bin", local)["size"] == len(content)
    assert b"".join(workspace.files.stream("large.bin")) == content
    assert b"".join(workspace.files.stream("large.bin", start=1000)) == content[1000:]
    with pytest.raises(FileNotFoundError):
        workspace.files.put("large.bin", tmp_path / "absent")
    assert workspace.files.get("large.bin") == content


def test_a_file_is_not_taken_for_a_folder(workspace: Workspace) -> None:
    workspace.files.put("folder/listing.json", '{"entries": []}')
    with pytest.raises(NotADirectoryError):
        workspace.files.list("folder/listing.json")
    with pytest.raises(IsADirectoryError):
        workspace.files.get("folder")
    workspace.files.delete("folder", recursive=True)
    assert "folder" not in [entry["name"] for entry in workspace.files.list()]


def test_a_project_has_its_own_files_and_threads(workspace: Workspace) -> None:
    project = workspace.create_project("kitchen")
    project.files.put("empty.txt", b"")
    thread = workspace.agent("helper").start(project=project.id)
    assert project.share(["*"])["shared_with"] == ["*"]
    assert project.rename("the pantry")["shared_with"] == ["*"]
    assert project.get() in workspace.projects()
    assert workspace.project("the pantry").files.get("empty.txt") == b""
    assert [it["id"] for it in workspace.threads(project=project.id)] == [thread.id]
    with pytest.raises(errors.NotFoundError):
        workspace.files.get("empty.txt")
    project.delete()
    with pytest.raises(errors.NotFoundError):
        project.get()


def test_an_agent_has_versions(workspace: Workspace) -> None:
    agent = workspace.agent("poet")
    agent.create({"model": "scripted", "instructions": "Rhyme."})
    with pytest.raises(errors.ConflictError):
        agent.create({"model": "scripted"})
    assert agent.save({"model": "scripted", "instructions": "Sing."}, activate=False)["latest"] == 2
    assert [change["after"] for change in agent.compare(1, 2)["changes"]] == ["Sing."]
    shown = [agent.get(), agent.activate(2), agent.rollback()]
    assert [it["version"] for it in shown] == [1, 2, 1]
    assert [it["version"] for it in agent.versions()] == [2, 1]
    agent.delete()
    assert [it["name"] for it in workspace.agents()] == ["helper"]


def test_a_call_waits_for_its_approval(workspace: Workspace) -> None:
    with pytest.raises(errors.ApprovalRequiredError) as refused:
        workspace.tools.call("time_add", {"duration": "1h"})
    id = refused.value.approval
    assert workspace.approvals.get(id) in workspace.approvals.list()
    assert workspace.approvals.deny(id)["status"] == "denied"
    assert workspace.approvals.approve(id)["status"] == "approved"
    assert workspace.tools.call("time_add", {"duration": "1h"}, logs=True)["logs"] == []


def test_an_end_user_has_some_tools_and_their_own_records(host: Host, workspace: Workspace) -> None:
    def mint() -> str:
        return workspace.end_user_token("user-42", tools=["time_now"])["token"]

    with Tenon(host.url, mint) as tenon:
        theirs = tenon.workspace(workspace.name)
        assert tenon.me()["who"] == "end-user:user-42"
        assert [tool["name"] for tool in theirs.tools.list()] == ["time_now"]
        for _ in range(5):
            theirs.tools.call("time_now")
        # Records are written a little after their calls.
        deadline, yesterday = time.monotonic() + 30, datetime.now(UTC) - timedelta(days=1)
        while len(records := list(theirs.calls(tool="time_*", since=yesterday, page_size=2))) < 5:
            assert time.monotonic() < deadline
        assert list(theirs.calls(until=yesterday)) == []
    ids = [record["id"] for record in records]
    assert ids == sorted(set(ids), reverse=True)


def test_request_reaches_any_route(host: Host, workspace: Workspace, token: str) -> None:
    rule = workspace.request("PUT", "/policy/files_zip", json={"policy": "deny"})
    assert rule["decides"] == ["files_zip"]
    assert workspace.request("DELETE", "/policy/files_zip") is None
    assert len(workspace.request("GET", "/audit?name=policy.*", query={"limit": 1})["entries"]) == 1
    workspace.request("PUT", "/files/raw.bin", content=b"\xff")
    assert workspace.request("GET", "/files/raw.bin") == b"\xff"
    with Tenon(host.url, token) as tenon, pytest.raises(errors.ForbiddenError):
        tenon.request("GET", "/v1/audit")
