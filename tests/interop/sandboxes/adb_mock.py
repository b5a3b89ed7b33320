"""An adb server for the real client to talk to. Each device is a `bwrap` that runs this file.

It speaks the requests `host:…` and `shell,v2`, and drops a client that sends any other.
"""

import os
import socket
import socketserver
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

# A client restarts a server of another version than its own.
VERSION = 41
STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN = range(5)
# With the bytes that a terminal would change.
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 1024

# An APK here is its package's name on a line, and then anything.
PROGRAMS = {
    "pm": """case "$1" in
        list) ls /data/app | sed 's/^/package:/' ;;
        uninstall) rm "/data/app/$2" && echo Success ;;
        install) for apk; do :; done; name=$(head -n1 "$apk")
            case "$name" in
                com.*) cp "$apk" "/data/app/$name"; echo Success ;;
                *) echo 'Failure [INSTALL_PARSE_FAILED_NOT_APK]'; exit 1 ;;
            esac ;;
        *) exit 1 ;;
    esac""",
    "monkey": """[ -f "/data/app/$2" ] || { echo '** No activities found to run'; exit 252; }
        echo "launch|$2" >>/data/events""",
    "input": r"""IFS='|'; printf '%s\n' "$*" >>/data/events""",
    "screencap": "cat /system/screen.png",
}


class Device:
    def __init__(self, folder: Path) -> None:
        self.data, system, self.state = folder / "data", folder / "system", "device"
        for path in [self.data / "app", self.data / "local/tmp", system / "bin"]:
            path.mkdir(parents=True)
        (self.data / "app/com.owner").touch()
        (system / "screen.png").write_bytes(PICTURE)
        (system / "bin/sh").symlink_to("/bin/sh")
        for name, script in PROGRAMS.items():
            (system / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (system / "bin" / name).chmod(0o755)
        self.door, inside = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session"]
        for shared in ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", sys.base_prefix]:
            command += ["--ro-bind-try", shared, shared]
        command += ["--proc", "/proc", "--dev", "/dev", "--chdir", "/"]
        command += ["--bind", str(self.data), "/data", "--ro-bind", str(system), "/system"]
        command += ["--ro-bind", __file__, "/adbd.py", os.path.realpath(sys.executable), "/adbd.py"]
        with inside:
            environment = {"PATH": "/system/bin:/usr/bin:/bin"}
            self.process = subprocess.Popen(command, stdin=inside.fileno(), env=environment)

    def apps(self) -> set[str]:
        return {path.name for path in (self.data / "app").iterdir()}

    def events(self) -> list[str]:
        """Those since the last time."""
        events = (self.data / "events").read_text().splitlines()
        (self.data / "events").write_text("")
        return events

    def stop(self) -> None:
        self.door.close()
        self.process.kill()
        self.process.wait()


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    devices: dict[str, Device]

    @classmethod
    @contextmanager
    def running(cls, folder: Path, *serials: str) -> Iterator["Server"]:
        with cls(("127.0.0.1", 0), Client) as server:
            server.devices = {serial: Device(folder / serial) for serial in serials}
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield server
            finally:
                server.shutdown()
                for device in server.devices.values():
                    device.stop()

    def shutdown_request(self, request: object) -> None:
        """Only closes it, since a device may have taken the connection over."""
        assert isinstance(request, socket.socket)
        request.close()

    def flags(self) -> list[str]:
        """With `-H`, adb never starts a server of its own."""
        adb = f"adb -H 127.0.0.1 -P {self.server_address[1]}"
        commands = [f"devices={adb} devices", f"shell={adb} -s {{word}} shell -- {{command}}"]
        return [f"--allow-command={command}" for command in commands]


class Client(socketserver.BaseRequestHandler):
    server: Server

    def handle(self) -> None:
        devices, request = self.server.devices, self.receive()
        if request == "host:version":
            self.reply("OKAY", f"{VERSION:04x}")
        elif request == "host:devices":
            self.reply("OKAY", "".join(f"{name}\t{it.state}\n" for name, it in devices.items()))
        elif request.startswith("host-serial:") and request.endswith(":features"):
            if self.find(request.removeprefix("host-serial:").removesuffix(":features")):
                self.reply("OKAY", "shell_v2,cmd")
        elif request.startswith("host:tport:serial:"):
            if device := self.find(request.removeprefix("host:tport:serial:")):
                self.request.sendall(b"OKAY" + struct.pack("<Q", 1))
                self.shell(device)
        else:
            self.reply("FAIL", f"unknown host service: {request}")

    def shell(self, device: Device) -> None:
        service, _, line = self.receive().partition(":")
        assert {"shell", "v2", "raw"} <= set(service.split(",")), service
        self.request.sendall(b"OKAY")
        socket.send_fds(device.door, [line.encode()], [self.request.fileno()])

    def find(self, serial: str) -> Device | None:
        device = self.server.devices.get(serial)
        if device and device.state == "device":
            return device
        self.reply("FAIL", f"device {device.state}" if device else f"device '{serial}' not found")
        return None

    def receive(self) -> str:
        return exactly(self.request, int(exactly(self.request, 4), 16)).decode()

    def reply(self, status: str, text: str) -> None:
        self.request.sendall(f"{status}{len(text):04x}{text}".encode())


def exactly(connection: socket.socket, length: int) -> bytes:
    data = b""
    while len(data) < length:
        if not (more := connection.recv(length - len(data))):
            raise ConnectionError("the client has left")
        data += more
    return data


def serve_shell(connection: socket.socket, line: bytes) -> None:
    """A client that leaves ends no process here, so that the driver has to."""
    pipe, turn = subprocess.PIPE, threading.Lock()
    shell = subprocess.Popen(
        [b"sh", b"-c", line], stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    )

    def send(kind: int, data: bytes) -> None:
        with turn, suppress(OSError):
            connection.sendall(struct.pack("<BI", kind, len(data)) + data)

    def forward(kind: int, stream: IO[bytes]) -> None:
        while data := os.read(stream.fileno(), 4096):
            send(kind, data)

    def feed(stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while True:
                kind, length = struct.unpack("<BI", exactly(connection, 5))
                data = exactly(connection, length)
                if kind == CLOSE_STDIN:
                    return
                if kind == STDIN:
                    stream.write(data)
                    stream.flush()

    assert shell.stdout
    feeding = threading.Thread(target=feed, args=[shell.stdin])
    errors = threading.Thread(target=forward, args=[STDERR, shell.stderr])
    with connection:
        feeding.start()
        errors.start()
        forward(STDOUT, shell.stdout)
        errors.join()
        code = shell.wait()
        send(EXIT, bytes([code if code >= 0 else 128 - code]))
        # To close it with bytes unread would reset it, and the client could lose the last packets.
        with suppress(OSError):
            connection.shutdown(socket.SHUT_WR)
            feeding.join()
            while connection.recv(4096):
                pass


def serve_device() -> None:
    door = socket.socket(fileno=0)
    while True:
        line, descriptors, _, _ = socket.recv_fds(door, 1 << 16, 1)
        if not descriptors:
            return
        connection = socket.socket(fileno=descriptors[0])
        threading.Thread(target=serve_shell, args=[connection, line], daemon=True).start()


if __name__ == "__main__":
    serve_device()
