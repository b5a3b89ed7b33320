"""Web servers on loopback."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import ThreadingHTTPServer

from handler import MockHandler


class Exchange(MockHandler):
    """One request, with the ways to answer it."""

    def answer(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self.begin(status, {**headers, "content-length": str(len(body))})
        self.wfile.write(body)

    def begin_stream(self) -> None:
        self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})

    def send_chunk(self, chunk: bytes) -> None:
        """An empty one ends the stream."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def hang_up(self) -> None:
        self.close_connection = True

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()


@contextmanager
def serving(respond: Callable[[Exchange], None]) -> Iterator[str]:
    """Gives its URL."""
    methods = ("GET", "POST", "PUT", "PATCH", "DELETE")
    handler = type("Bound", (Exchange,), {f"do_{it}": lambda self: respond(self) for it in methods})
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
