"""Work that a peer has to get done on any transport and any network."""

import random
from collections import deque
from hashlib import sha256
from typing import Any

from peer import Peer

MOST_OPEN = 64


def ping(peer: Peer[Any], total: int) -> None:
    """With as many calls open as the host allows."""
    waiting = deque(peer.begin("ping") for _ in range(min(total, MOST_OPEN)))
    for answered in range(total):
        reply = peer.finish(waiting.popleft())
        assert (reply.status, bytes(reply.body)) == (200, b"{}"), answered
        if answered + MOST_OPEN < total:
            waiting.append(peer.begin("ping"))
    assert not peer.calls


def copy_a_file(peer: Peer[Any], size: int) -> None:
    """To the host, and back."""
    content = random.Random(size).randbytes(size)
    assert peer.finish(peer.begin("PUT files/copy.bin", content)).status in range(200, 300)
    copy = peer.finish(peer.begin("GET files/copy.bin")).body
    # A plain comparison would have pytest diff megabytes.
    assert (len(copy), sha256(copy).digest()) == (size, sha256(content).digest())
