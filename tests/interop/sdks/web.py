"""Web servers on loopback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from handler import MockHandler, listening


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
    with listening(handler) as address:
        yield f"http://{address}"
