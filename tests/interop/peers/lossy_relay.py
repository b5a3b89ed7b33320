"""A UDP relay on loopback that loses packets both ways."""

import random
import selectors
import socket
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

Address = tuple[str, int]


def udp_socket() -> socket.socket:
    bound = socket.socket(type=socket.SOCK_DGRAM)
    # So that a burst is not lost beyond the share that is meant.
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
    bound.bind(("127.0.0.1", 0))
    return bound


class LossyRelay:
    def __init__(self, share: float) -> None:
        self.share = share
        self.chances = {"up": random.Random(1), "down": random.Random(2)}
        self.lost: Counter[str] = Counter()
        self.front = udp_socket()
        self.port: int = self.front.getsockname()[1]
        # Each client has a socket of its own towards the host, as behind a NAT.
        self.backs: dict[Address, socket.socket] = {}
        self.selector = selectors.DefaultSelector()
        self.selector.register(self.front, selectors.EVENT_READ)
        self.stopping = threading.Event()

    @contextmanager
    def leading_to(self, host: Address) -> Iterator[None]:
        thread = threading.Thread(target=self.relay, args=[host])
        thread.start()
        try:
            yield
        finally:
            self.stopping.set()
            thread.join()

    def relay(self, host: Address) -> None:
        while not self.stopping.is_set():
            for key, _ in self.selector.select(0.1):
                if client := key.data:
                    self.perhaps_send("down", self.front, self.backs[client].recv(65_536), client)
                else:
                    packet, client = self.front.recvfrom(65_536)
                    self.perhaps_send("up", self.back_of(client), packet, host)

    def back_of(self, client: Address) -> socket.socket:
        if client not in self.backs:
            self.backs[client] = udp_socket()
            self.selector.register(self.backs[client], selectors.EVENT_READ, client)
        return self.backs[client]

    def perhaps_send(self, way: str, by: socket.socket, packet: bytes, to: Address) -> None:
        if self.chances[way].random() < self.share:
            self.lost[way] += 1
        else:
            by.sendto(packet, to)

    def close(self) -> None:
        self.selector.close()
        for each in self.front, *self.backs.values():
            each.close()
