"""Runs inside a mock's sandbox, and starts each program that is asked for on standard input."""

import json
import os
import socket
import subprocess
import threading


def attend(message: bytes, descriptors: list[int]) -> None:
    reply, stdin, stdout, stderr = descriptors
    # As a group's leader, which is the harder case for `setsid`.
    child = subprocess.Popen(
        json.loads(message), stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
    )
    for descriptor in (stdin, stdout, stderr):
        os.close(descriptor)
    with os.fdopen(reply, "wb", buffering=0) as answer:
        answer.write(str(child.wait()).encode())


def main() -> None:
    requests = socket.socket(fileno=0)
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, 1 << 18, 4)
        if not message:
            os._exit(0)
        threading.Thread(target=attend, args=(message, descriptors)).start()


if __name__ == "__main__":
    main()
