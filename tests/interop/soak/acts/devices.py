"""Devices on WebSockets."""

import json
import socket
from random import Random

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from on_websocket import dial
from peer import Peer

from client import expect
from scene import Scene, endless_call, linger, word

TOOL = {"name": "beep", "description": "Beeps.", "input_schema": {"type": "object"}}


def visit_as_device(scene: Scene, chance: Random) -> None:
    """It joins and begins a call. Then it closes, vanishes, or is removed while connected."""
    key, text = Ed25519PrivateKey.from_private_bytes(chance.randbytes(32)), word(chance)
    with dial(scene.host.url) as link:
        peer = Peer(link)
        peer.hello(key, registration=scene.registration)
        device = peer.event("welcome")["who"].removeprefix("device:")
        expect(peer.ask("tools.declare", {"tools": [TOOL]}), {})
        expect(peer.ask("POST tools/probe_echo", {"value": text})["result"], text)
        tool, arguments = endless_call(chance, scene.vendor)
        peer.begin(f"POST tools/{tool}", json.dumps(arguments).encode())
        linger(chance)
        match chance.choice(["closes", "vanishes", "stays"]):
            case "closes":
                link.socket.close()
            case "vanishes":
                link.socket.socket.shutdown(socket.SHUT_RDWR)
        scene.admin.ask("DELETE", f"devices/{device}")


def drop_greeting(scene: Scene, chance: Random) -> None:
    with dial(scene.host.url) as link:
        assert Peer(link).event("challenge")["nonce"]
        linger(chance)
