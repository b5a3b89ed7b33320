"""The stage for an SDK's own tests of the real host: no proxy, a service, and an agent's voice."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from host import Host
from model import Model
from stage import Runnable
from web import Exchange, serving

HEARD = "Only once."
# A fifth of a second at 24 kHz, for each sentence.
SPOKEN = b"\x00\x10\x00\xf0" * 2400


@contextmanager
def live(host: Host, scratch: Path) -> Iterator[Runnable]:
    workspace = host.add_workspace()
    ledger = scratch / "ledger.wasm"
    ledger.write_bytes(with_open_handler(Path(os.environ["LEDGER_WASM"]).read_bytes()))
    host.tenon("plugin", "install", str(ledger))
    host.tenon("enable", "ledger", "-w", workspace)
    with serving(respond) as model_url:
        host.add_helper(workspace, model_url)
        voice = ["--transcriber=scripted", "--speaker=scripted"]
        host.tenon("agent", "edit", "helper", *voice, "-w", workspace)
        joining = ["device", "token", "create", "--agent=helper", "--uses=100", "-w", workspace]
        yield Runnable(
            {
                "TENON_URL": host.url,
                "TENON_WORKSPACE": workspace,
                "TENON_ADMIN_TOKEN": host.add_token(workspace, "admin"),
                "TENON_REGISTRATION": host.tenon(*joining),
            }
        )


def respond(exchange: Exchange) -> None:
    if "/audio/" not in exchange.path:
        Model().respond(exchange)
        return
    exchange.read_body()
    if exchange.path.endswith("/speech"):
        exchange.answer(200, {"content-type": "audio/pcm"}, SPOKEN)
    else:
        transcript = json.dumps({"text": HEARD}).encode()
        exchange.answer(200, {"content-type": "application/json"}, transcript)


def with_open_handler(ledger: bytes) -> bytes:
    """Adds `http` to its manifest, in room taken from a description, so that no length changes."""
    spare, section = b" has a migration fail at its end", b"[service]\n"
    assert ledger.count(spare) == ledger.count(section) == 1
    setting = b'http = ["member"]'.ljust(len(spare) - 1) + b"\n"
    return ledger.replace(spare, b"").replace(section, section + setting)
