"""The official Python client, which holds each result to its tool's output schema."""

import asyncio
import os
from contextlib import AsyncExitStack
from uuid import uuid4

import anyio
import pytest
from mcp import Client, MCPError
from mcp.types import INVALID_PARAMS, ToolListChangedNotification

pytestmark = pytest.mark.anyio

# Well under the 30 s after which the host itself would stop a call.
PATIENCE = 15


async def tenon(*arguments: str) -> None:
    """Runs the command line, which must succeed."""
    await anyio.run_process([os.environ["TENON_BIN"], *arguments], stderr=None)


async def test_lists_tools_with_their_schemas_and_hints(client: Client) -> None:
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    count, text = tools["words_count"], tools["test_simple_text"]
    assert count.input_schema["required"] == ["text"]
    assert (count.output_schema or {})["required"] == ["result"]
    assert text.description == "Returns one text."
    assert text.annotations is not None
    assert text.annotations.read_only_hint


async def test_gets_a_structured_result(client: Client) -> None:
    result = await client.call_tool("words_count", {"text": "thé à 🍵"})
    assert result.structured_content == {"result": 3}


async def test_gets_text_images_and_files_in_their_order(client: Client) -> None:
    result = await client.call_tool("test_multiple_content_types")
    assert [part.type for part in result.content] == ["text", "image", "resource"]


async def test_passes_an_argument_that_it_also_copies_into_a_header(client: Client) -> None:
    result = await client.call_tool("json_routed", {"region": "Zürich"})
    assert result.structured_content == {"region": "Zürich"}


async def test_gets_a_wrong_argument_back_as_a_result_that_names_it(client: Client) -> None:
    result = await client.call_tool("words_count", {"txet": "a"})
    assert result.is_error
    assert "txet" in result.content[0].model_dump_json()


async def test_gets_an_unknown_tool_back_as_a_protocol_error(client: Client) -> None:
    with pytest.raises(MCPError) as refusal:
        await client.call_tool("words_missing")
    assert refusal.value.code == INVALID_PARAMS


async def test_sees_progress_before_the_result(client: Client) -> None:
    reports = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        reports.append((progress, total, message))

    await client.call_tool("test_tool_with_progress", progress_callback=note)
    assert reports == [(0, 100, None), (50, 100, None), (100, 100, None)]


async def test_stops_the_guest_by_cancelling_and_carries_on(client: Client) -> None:
    # The guest waits for a page that never comes, so its connection lasts as long as it does.
    asked, hung_up = asyncio.Event(), asyncio.Event()

    async def stay_silent(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await reader.readuntil(b"\r\n\r\n")
        asked.set()
        await reader.read()
        hung_up.set()
        writer.close()

    async with await asyncio.start_server(stay_silent, "127.0.0.1", 0) as silent:
        address = f"127.0.0.1:{silent.sockets[0].getsockname()[1]}"
        await tenon("enable", "fetch", "--allow-host", address)
        with anyio.fail_after(PATIENCE):
            async with anyio.create_task_group() as call:
                call.start_soon(client.call_tool, "fetch_url", {"url": f"http://{address}/"})
                await asked.wait()
                call.cancel_scope.cancel()
            await hung_up.wait()

    result = await client.call_tool("words_count", {"text": "still here"})
    assert result.structured_content == {"result": 2}


async def test_hears_that_the_list_of_tools_changed(unconnected: Client, revision: str) -> None:
    changed = asyncio.Event()

    async def note(message: object) -> None:
        if isinstance(message, ToolListChangedNotification):
            changed.set()

    unconnected.message_handler = note
    async with unconnected as client, AsyncExitStack() as subscriptions:
        if revision == "2026-07-28":
            await subscriptions.enter_async_context(client.listen(tools_list_changed=True))
        before = {tool.name for tool in (await client.list_tools()).tools}
        copy = f"words-{uuid4().hex[:8]}"
        await tenon("enable", "words", "--as", copy)
        await asyncio.wait_for(changed.wait(), PATIENCE)
        after = {tool.name for tool in (await client.list_tools()).tools}
    assert after - before == {f"{copy}_count"}
