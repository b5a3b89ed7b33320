"""The scenario of ../README.md, with `AsyncTenon`."""

import asyncio
import os

from tenon_client import Async, AsyncTenon, Event, Thread, Workspace, errors

from transcript import report, report_turn, reporting_failure

URL, WORKSPACE, TOKEN, ADMIN_TOKEN = (
    os.environ[f"TENON_{name}"] for name in ("URL", "WORKSPACE", "TOKEN", "ADMIN_TOKEN")
)


async def identity(tenon: AsyncTenon) -> None:
    me = await tenon.me()
    report("me", role=me["roles"][WORKSPACE], host_admin=me["host_admin"])

    asked = 0

    async def token() -> str:
        nonlocal asked
        asked += 1
        return "stale" if asked == 1 else TOKEN

    async with AsyncTenon(URL, token) as refreshing:
        me = await refreshing.me()
    report("refresh", role=me["roles"][WORKSPACE], asked=asked)


async def tools(workspace: Workspace[Async]) -> None:
    names = [tool["name"] for tool in await workspace.tools.list()]
    noon = {"time": "2025-03-09T12:00:00Z", "to": "Asia/Tokyo"}
    time = (await workspace.tools.call("time_convert", noon))["result"]["time"]
    report("tools", names=[name for name in names if name.startswith("time_")], time=time)
    with reporting_failure("not_found", errors.NotFoundError):
        await workspace.tools.call("time_nwo")
    with reporting_failure("invalid", errors.InvalidArgumentsError):
        await workspace.tools.call("time_between")
    with reporting_failure("tool_failed", errors.ToolFailedError):
        await workspace.tools.call("files_read", {"path": "absent.txt"})


async def files(workspace: Workspace[Async]) -> None:
    path = "notes/50% a+b #1? é&.txt"
    written = await workspace.files.put(path, "héllo")
    before = [entry["name"] for entry in await workspace.files.list("notes")]
    text = (await workspace.files.get(path)).decode()
    await workspace.files.delete(path)
    after = [entry["name"] for entry in await workspace.files.list("notes")]
    report("files", size=written["size"], before=before, text=text, after=after)


async def turn(workspace: Workspace[Async], step: str, text: str) -> Thread[Async]:
    thread = await workspace.agent("helper").start(title=step)
    events: list[Event] = []
    async for event in thread.chat(text):
        events.append(event)
        if event["type"] == "approval_requested":
            async with AsyncTenon(URL, ADMIN_TOKEN) as admin:
                await admin.workspace(WORKSPACE).approvals.approve(event["approval"]["id"])
        elif event["type"] == "delta" and step == "cancel":
            await thread.cancel()
    report_turn(step, events)
    return thread


async def troubled_calls(workspace: Workspace[Async]) -> None:
    try:
        await workspace.tools.call("files_write", {"path": "once.txt", "content": "once"})
    except errors.ConnectionFailedError:
        text = (await workspace.files.get("once.txt")).decode()
        report("broken_call", error="connection", text=text)
    await workspace.tools.call("files_write", {"path": "later.txt", "content": "later"})
    report("throttled", text=(await workspace.files.get("later.txt")).decode())


async def main() -> None:
    async with AsyncTenon(URL, TOKEN) as tenon:
        workspace = tenon.workspace(WORKSPACE)
        await identity(tenon)
        await tools(workspace)
        await files(workspace)
        first = await turn(workspace, "chat", "What time is it in Tokyo?")
        await turn(workspace, "approval", "What day is tomorrow?")
        await turn(workspace, "resume", "Count to six.")
        await turn(workspace, "lost_send", "Only once.")
        await troubled_calls(workspace)
        await turn(workspace, "cancel", "Go on for ever.")
        titles = [thread["title"] async for thread in workspace.threads(page_size=2)]
        roles = [message["role"] async for message in first.messages(page_size=2)]
        report("paging", titles=titles, roles=roles)


asyncio.run(main())
