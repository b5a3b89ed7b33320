"""MCP servers on stdio, each in a sandbox of its own."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from host import Host

NPM_SERVER = "@modelcontextprotocol/server-everything@2026.8.31"
PYPI_SERVER = "mcp-server-time==2026.10.19"
OWN_SERVER = ["python3", "/workspace/stdio_server.py"]
KEY = "sk-test-5f1c0a9e7b3d4c62"


@pytest.fixture(scope="module", autouse=True)
def driver(host: Host) -> None:
    host.tenon("enable", "bubblewrap", "--yes")


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("servers")
    shutil.copy(Path(__file__).with_name("stdio_server.py"), folder)
    return folder


def mount(folder: Path) -> list[str]:
    return ["--mount", f"{folder}:ro", "--allow-dotenv"]


def add(host: Host, folder: Path, name: str, *rest: str) -> str:
    """Gives all that it prints."""
    done = host.run("mcp-server", "add", name, *mount(folder), *rest)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_a_server_from_npm(host: Host, folder: Path) -> None:
    install = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", str(folder)]
    subprocess.run([*install, NPM_SERVER], check=True)
    program = "node_modules/.bin/mcp-server-everything"
    said = add(host, folder, "npm", "--env", "MOOD=it's fine", "--", program, "stdio")
    assert "npm_echo" in said
    assert "real value" not in said
    assert host.call("npm_echo", message="héllo\nthere") == "Echo: héllo\nthere"
    environment = json.loads(host.call("npm_get-env"))
    assert environment["MOOD"] == "it's fine"
    assert not {"TENON_DATA", "command", "revision"} & set(environment)
    assert program in host.tenon("mcp-server", "list")
    assert "not changed" in host.tenon("mcp-server", "accept", "npm")


def test_a_server_from_pypi(host: Host, folder: Path) -> None:
    install = ["/usr/bin/python3", "-m", "pip", "install", "--target", str(folder / "python")]
    subprocess.run([*install, PYPI_SERVER], check=True)
    program = ["python3", "-m", "mcp_server_time", "--local-timezone", "UTC"]
    add(host, folder, "pypi", "--env", "PYTHONPATH=/workspace/python", "--", *program)
    times = host.call(
        "pypi_convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo"
    )
    assert "T21:00:00+09:00" in str(times)


def test_calls_at_once_share_one_handshake_and_get_their_own_answers(
    host: Host, folder: Path
) -> None:
    add(host, folder, "busy", "--", *OWN_SERVER)
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda it: host.call("busy_meet", letter=it)["text"], "abcd"))
    assert [(set(text), len(text)) for text in texts] == [({it}, 400_000) for it in "abcd"]
    assert host.call("busy_state")["greetings"] == 1


@pytest.mark.parametrize("era", ["sessions", "stateless"])
def test_a_killed_server_is_started_again(host: Host, folder: Path, era: str) -> None:
    add(host, folder, era, "--", *OWN_SERVER, era)
    first = host.call(f"{era}_state")["identity"]
    assert host.call(f"{era}_state")["identity"] == first
    failure = host.failure(f"{era}_die")
    assert "exited with 137" in failure
    assert "dying with" in failure
    assert host.call(f"{era}_state")["identity"] != first


def test_a_real_secret_is_announced_and_scrubbed(host: Host, folder: Path) -> None:
    said = add(host, folder, "keyed", "--env", f"API_KEY={KEY}", "--", *OWN_SERVER)
    assert "gets the real value of `mcp-keyed-API_KEY`" in said
    state = host.call("keyed_state")
    assert state["length"] == len(KEY)
    listed = host.tenon("mcp-server", "list")
    assert "(real value)" in listed
    assert KEY not in f"{state} {host.failure('keyed_die')} {listed} {host.tenon('grants')}"

    again = host.run("mcp-server", "add", "keyed", "--env", f"API_KEY={KEY}2", "--", "false")
    assert "tenon secret set mcp-keyed-API_KEY" in again.stderr
    assert host.call("keyed_state")["length"] == len(KEY)


def test_any_other_secret_is_refused(host: Host) -> None:
    host.tenon("secret", "set", "BOUND", "--host", "api.example", stdin=KEY)
    done = host.run("mcp-server", "add", "bound", "--secret", "BOUND", "--", "true")
    assert done.returncode != 0
    assert "tenon secret set BOUND --in-sandbox" in done.stderr


def test_a_server_that_cannot_start_says_why_and_leaves_nothing(host: Host) -> None:
    program = ["sh", "-c", 'echo "bad key $API_KEY" >&2; exit 3']
    done = host.run("mcp-server", "add", "broken", "--env", f"API_KEY={KEY}", "--", *program)
    assert "exited with 3" in done.stderr
    assert "bad key" in done.stderr
    assert "broken" not in host.tenon("mcp-server", "list") + host.tenon("secret", "list")


def test_a_secret_is_scrubbed_from_a_failed_listing(host: Host) -> None:
    program = ["sh", "-c", 'echo "bad key $API_KEY" >&2']
    done = host.run("mcp-server", "add", "loud", "--env", f"API_KEY={KEY}", "--", *program)
    assert KEY not in done.stderr


@pytest.mark.parametrize("place", ["mcpServers", "servers"])
def test_an_editors_file_is_imported(host: Host, folder: Path, tmp_path: Path, place: str) -> None:
    name, file = place.lower(), tmp_path / "mcp.json"
    own = {"command": "python3", "args": ["${workspaceFolder}/stdio_server.py"]}
    servers = {
        f"My {place}": {**own, "env": {"API_KEY": KEY, "PORT": 80}},
        f"asks-{name}": {**own, "env": {"API_KEY": "${input:key}"}},
        "off": {**own, "disabled": True},
    }
    text = f'// mine\n{{ /* all */ "{place}": {json.dumps(servers, indent=2)},\n}}\n'
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")

    done = host.run("mcp-server", "import", str(file), *mount(folder))
    assert done.returncode != 0
    assert f"gets the real value of `mcp-my-{name}-API_KEY`" in done.stderr
    assert f"tenon secret set mcp-asks-{name}-API_KEY --in-sandbox" in done.stderr
    assert "Skipped off" in done.stderr
    assert host.call(f"my-{name}_state")["length"] == len(KEY)

    host.tenon("secret", "set", f"mcp-asks-{name}-API_KEY", "--in-sandbox", stdin=KEY * 2)
    assert f"my-{name}" not in host.tenon("mcp-server", "import", str(file), *mount(folder))
    assert host.call(f"asks-{name}_state")["length"] == 2 * len(KEY)


def test_a_server_is_imported_from_one_line_and_renamed(host: Host, folder: Path) -> None:
    file = json.dumps({"mcpServers": {"time": {"command": " ".join(OWN_SERVER), "env": None}}})
    host.tenon("mcp-server", "import", "-", "time=clock", *mount(folder), stdin=file)
    assert host.call("clock_state")["greetings"] == 1


def test_a_remote_server_is_imported_with_its_header(host: Host) -> None:
    host.tenon("workspace", "create", "far")
    host.tenon("enable", "time", "--workspace", "far")
    url = f"{host.url}/v1/workspaces/far/mcp"
    server = {
        "type": "http",
        "url": url,
        "headers": {"Authorization": f"Bearer {host.admin_token}"},
    }
    file = json.dumps({"servers": {"far": server}})
    done = host.run("mcp-server", "import", "-", stdin=file)
    assert "far_time_now" in done.stdout, done.stderr
    assert "real value" not in done.stderr
    assert host.call("far_time_now")
    host.tenon("mcp-server", "add", "again", "--url", url, "--secret", "mcp-far-TOKEN")
    assert host.call("again_time_now")


def test_the_tools_outlast_the_host(host: Host, folder: Path) -> None:
    add(host, folder, "lasting", "--", *OWN_SERVER)
    host.shut_down()
    host.start()
    assert host.call("lasting_state")["greetings"] == 1
