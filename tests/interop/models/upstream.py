"""Serves script.py in OpenAI's dialect: `upstream.py KEY`. Prints its origin once it listens."""

import json
import sys
from collections.abc import Iterable
from email import policy
from email.parser import BytesParser
from http.server import ThreadingHTTPServer
from typing import Any

import script
from handler import MockHandler


class Handler(MockHandler):
    def do_POST(self) -> None:
        body = self.read_body()
        try:
            if self.headers["Authorization"] != f"Bearer {sys.argv[1]}":
                raise script.FAILURES["bad-key"]
            reply = script.ROUTES[self.path](self.parse(body))
        except script.Failure as failure:
            self.send(failure.status, "application/json", json.dumps(failure.body()).encode())
            return
        if isinstance(reply, dict):
            self.send(200, "application/json", json.dumps(reply).encode())
        elif isinstance(reply, bytes):
            self.send(200, "application/octet-stream", reply)
        else:
            self.stream(reply)

    def do_GET(self) -> None:
        """For the tests: answers once a reader has left the endless answer to this question."""
        has_left = script.abandoned[self.path.removeprefix("/abandoned/")].wait(timeout=20)
        self.send(200 if has_left else 408, "text/plain", b"")

    def parse(self, body: bytes) -> Any:
        if self.headers.get_content_type() != "multipart/form-data":
            return json.loads(body)
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        fields: dict[Any, Any] = {}
        for part in BytesParser(policy=policy.HTTP).parsebytes(head + body).iter_parts():
            name = part.get_param("name", header="Content-Disposition")
            value: Any = part.get_payload(decode=True)
            fields[name] = (part.get_filename(), value) if name == "file" else value.decode()
        return fields

    def send(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        if status == 429:
            self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body)

    def stream(self, events: Iterable[Any]) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in events:
            data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            line = f"data: {data}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
        self.wfile.write(b"0\r\n\r\n")


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
