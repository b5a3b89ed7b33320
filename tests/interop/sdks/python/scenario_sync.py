"""The scenario of ../README.md, with `Tenon`."""

import os

from tenon_client import Event, Tenon, Thread, Workspace, errors

from transcript import report, report_turn, reporting_failure

URL, WORKSPACE, TOKEN, ADMIN_TOKEN = (
    os.environ[f"TENON_{name}"] for name in ("URL", "WORKSPACE", "TOKEN", "ADMIN_TOKEN")
)


def identity(tenon: Tenon) -> None:
    me = tenon.me()
    report("me", role=me["roles"][WORKSPACE], host_admin=me["host_admin"])

    asked = 0

    def token() -> str:
        nonlocal asked
        asked += 1
        return "stale" if asked == 1 else TOKEN

    with Tenon(URL, token) as refreshing:
        me = refreshing.me()
    report("refresh", role=me["roles"][WORKSPACE], asked=asked)


def tools(workspace: Workspace) -> None:
    names = [tool["name"] for tool in workspace.tools.list()]
    noon = {"time": "2025-03-09T12:00:00Z", "to": "Asia/Tokyo"}
    time = workspace.tools.call("time_convert", noon)["result"]["time"]
    report("tools", names=[name for name in names if name.startswith("time_")], time=time)
    with reporting_failure("not_found", errors.NotFoundError):
        workspace.tools.call("time_nwo")
    with reporting_failure("invalid", errors.InvalidArgumentsError):
        workspace.tools.call("time_between")
    with reporting_failure("tool_failed", errors.ToolFailedError):
        workspace.tools.call("files_read", {"path": "absent.txt"})


def files(workspace: Workspace) -> None:
    path = "notes/50% a+b #1? é&.txt"
    written = workspace.files.put(path, "héllo")
    before = [entry["name"] for entry in workspace.files.list("notes")]
    text = workspace.files.get(path).decode()
    workspace.files.delete(path)
    after = [entry["name"] for entry in workspace.files.list("notes")]
    report("files", size=written["size"], before=before, text=text, after=after)


def turn(workspace: Workspace, step: str, text: str) -> Thread:
    thread = workspace.agent("helper").start(title=step)
    events: list[Event] = []
    for event in thread.chat(text):
        events.append(event)
        if event["type"] == "approval_requested":
            with Tenon(URL, ADMIN_TOKEN) as admin:
                admin.workspace(WORKSPACE).approvals.approve(event["approval"]["id"])
        elif event["type"] == "delta" and step == "cancel":
            thread.cancel()
    report_turn(step, events)
    return thread


def troubled_calls(workspace: Workspace) -> None:
    try:
        workspace.tools.call("files_write", {"path": "once.txt", "content": "once"})
    except errors.ConnectionFailedError:
        text = workspace.files.get("once.txt").decode()
        report("broken_call", error="connection", text=text)
    workspace.tools.call("files_write", {"path": "later.txt", "content": "later"})
    report("throttled", text=workspace.files.get("later.txt").decode())


def main() -> None:
    with Tenon(URL, TOKEN) as tenon:
        workspace = tenon.workspace(WORKSPACE)
        identity(tenon)
        tools(workspace)
        files(workspace)
        first = turn(workspace, "chat", "What time is it in Tokyo?")
        turn(workspace, "approval", "What day is tomorrow?")
        turn(workspace, "resume", "Count to six.")
        turn(workspace, "lost_send", "Only once.")
        troubled_calls(workspace)
        turn(workspace, "cancel", "Go on for ever.")
        titles = [thread["title"] for thread in workspace.threads(page_size=2)]
        roles = [message["role"] for message in first.messages(page_size=2)]
        report("paging", titles=titles, roles=roles)


main()
