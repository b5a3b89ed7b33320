"""A host's clocks, which libfaketime puts forward. Unlike in other suites, timeouts follow."""

import os
import socket
from pathlib import Path
from urllib.parse import urlsplit

from hosts import Host


class Clock:
    def __init__(self, file: Path) -> None:
        self.file, self.ahead = file, 0
        file.write_text("+0\n")
        self.settings = {
            "LD_PRELOAD": os.environ["LIBFAKETIME"],
            "FAKETIME_TIMESTAMP_FILE": str(file),
            "FAKETIME_NO_CACHE": "1",
        }

    def advance(self, host: Host, seconds: int) -> None:
        self.ahead += seconds
        (draft := self.file.with_suffix(".draft")).write_text(f"+{self.ahead}\n")
        draft.replace(self.file)
        # A host that sleeps looks at its timers only when something wakes it.
        address = urlsplit(host.url)
        for _ in range(3):
            with socket.create_connection((address.hostname, address.port), 60) as connection:
                connection.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
                connection.recv(1)
