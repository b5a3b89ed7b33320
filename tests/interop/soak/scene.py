"""What the host is given before the work begins."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from client import Client
from host_process import HostProcess
from vendor import Vendor

# More than the sockets' buffers hold, so that a download that is dropped is still under way.
LARGE_FILE = Random(0).randbytes(1 << 20) * 16
ACCOUNTS = ["1/a", "1/b"]
POINTS = 1_000_000_000
# Longer than any soak, so that no timeout tidies up after a cancellation that has failed.
FOR_EVER_MS = 86_400_000


class Scene:
    def __init__(self, host: HostProcess, vendor: Vendor) -> None:
        assert host.process
        self.host, self.pid, self.vendor = host, host.process.pid, vendor
        self.admin = admin = Client(host.url, host.admin_token)
        self.member = Client(host.url, host.tenon("token", "create", "--role=member").strip())
        # Held by whoever changes a plugin's version, so that they know which one is current.
        self.swapping = threading.Lock()

        for plugin in ("probe", "ledger", "word-count"):
            admin.ask("POST", f"/v1/plugins?name={plugin}", component(plugin))
        grant = {"hosts": [vendor.address], "tools": ["probe_*"], "files": "write"}
        admin.ask("POST", "plugins/probe", {"grant": grant | {"timeout_ms": FOR_EVER_MS}})
        hasty = {"hosts": [vendor.address], "timeout_ms": 50}
        admin.ask("POST", "plugins/hasty", {"plugin": "probe", "grant": hasty})
        admin.ask("POST", "plugins/ledger", {"grant": {"timeout_ms": FOR_EVER_MS}})
        admin.ask("POST", "plugins/word-count", {})
        admin.ask("POST", "services/ledger/methods/open", {"accounts": ACCOUNTS, "points": POINTS})
        admin.ask("PUT", "files/large", LARGE_FILE)
        model = {"provider": "openai", "model": "m", "base_url": f"http://{vendor.address}/v1"}
        admin.ask("PUT", "models/scripted", model | {"retries": 0, "timeout_ms": 3_600_000})
        host.tenon("agent", "create", "helper", "--model=scripted", "--no-titles", "--tool=probe_*")
        self.registration = host.tenon(
            "device", "token", "create", "--uses=100000", "--agent=helper", "--tool=probe_*"
        ).strip()


# It checks each reply, and leaves the host's set-up as it found it.
Act = Callable[[Scene, Random], None]


def component(plugin: str, edition: str = "") -> bytes:
    """An edition is the same code with another digest, which a custom section gives it."""
    code = Path(os.environ[f"{plugin.upper().replace('-', '_')}_WASM"]).read_bytes()
    section = b"\x07edition" + edition.encode()
    return code + bytes([0, len(section)]) + section if edition else code


def word(chance: Random) -> str:
    return f"w{chance.getrandbits(64):016x}"


def endless_call(chance: Random, vendor: Vendor) -> tuple[str, dict[str, object]]:
    """A tool and its arguments, which only a cancellation ends."""
    sleep: dict[str, object] = {"ms": FOR_EVER_MS}
    calls: list[tuple[str, dict[str, object]]] = [
        ("probe_spin", {}),
        ("probe_sleep", sleep),
        ("probe_allocate", {"mib": 4, "hold_ms": FOR_EVER_MS}),
        ("probe_http", {"url": f"http://{vendor.address}/endless"}),
        ("probe_call", {"tool": "probe_sleep", "arguments": sleep}),
    ]
    return chance.choice(calls)


def linger(chance: Random) -> None:
    """So that a client leaves now before its work has begun, and now in the middle of it."""
    time.sleep(chance.choice([0, 0.001, 0.01, 0.05]))
