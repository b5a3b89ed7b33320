"""Limits that shorten, and refuse nothing."""

from client import Client, fresh, ok
from components import with_tools
from stated import MIB, Stated

LOG = Stated("logs | last 64 KiB")
LINE = Stated("logs | up to 8 KiB")
ERROR = Stated("logs | cut at 16 KiB")
TOOLS = Stated("a plugin | 1,000 tools")


def test_a_call_keeps_the_end_of_its_log_in_short_lines(client: Client) -> None:
    logs = ok(client.post("tools/probe_print?logs=true", log="x" * MIB, times=20))["logs"]
    lengths = [line["message"].count("x") for line in logs]
    assert LINE.number - 16 < max(lengths) <= LINE.number
    assert LOG.number - 2 * LINE.number < sum(lengths) <= LOG.number


def test_an_error_message_is_cut(client: Client) -> None:
    message = client.call("probe_fail", message="x" * MIB).json()["error"]["message"]
    assert ERROR.number - 16 < message.count("x") <= ERROR.number


def test_a_tool_too_many_is_left_out_with_a_warning(client: Client) -> None:
    name = fresh()
    installed = client.install(name, with_tools(TOOLS.number + 1))
    assert f"may have {TOOLS.spelling} tools" in installed.text
    ok(client.enable(name))
    assert client.get("tools").text.count(f'"name":"{name}_') == TOOLS.number
