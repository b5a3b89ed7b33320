"""Debian's docker-registry, behind a password or behind bearer tokens."""

import base64
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import bcrypt
import jwt

from author import Author
from handler import listening

USER, PASSWORD = "ada", "pass:wörd"
CLIENTS = Path(os.environ["OCI_CLIENTS"])


@dataclass(frozen=True)
class Registry:
    address: str
    storage: Path
    certificate: Path | None

    def oras(self, author: Author, verb: str, *words: str) -> str:
        way = ["--ca-file", str(self.certificate)] if self.certificate else ["--plain-http"]
        ran = author.execute(CLIENTS / "oras", *verb.split(), *way, *words)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def log_in(self, author: Author) -> None:
        # With an empty config, oras would look for the machine's own keychain.
        config = Path(author.environment["DOCKER_CONFIG"])
        config.mkdir(exist_ok=True)
        (config / "config.json").write_text(json.dumps({"auths": {self.address: {}}}))
        self.oras(author, "login", self.address, "--username", USER, "--password", PASSWORD)


@contextmanager
def with_password(folder: Path) -> Iterator[Registry]:
    """In plain HTTP."""
    hashed = bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4)).decode()
    (folder / "htpasswd").write_text(f"{USER}:{hashed}\n")
    auth = {"htpasswd": {"realm": "test", "path": str(folder / "htpasswd")}}
    with running(folder, auth, {}) as address:
        yield Registry(address, folder / "storage", None)


@contextmanager
def with_tokens(folder: Path) -> Iterator[Registry]:
    """Under TLS. Anyone may pull from `public/`."""
    new = "openssl req -x509 -newkey rsa:2048 -nodes -subj"
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
    for line in [
        f"{new} /CN=authority -keyout ca.key -out ca.pem",
        f"{new} /CN=tls -keyout tls.key -out tls.pem {signed} -addext subjectAltName=IP:127.0.0.1",
    ]:
        subprocess.run(line.split(), cwd=folder, check=True, capture_output=True)

    with listening(token_server(folder)) as issuer:
        names = {"service": "registry", "issuer": "test", "realm": f"http://{issuer}/token"}
        auth = {"token": names | {"rootcertbundle": str(folder / "ca.pem")}}
        tls = {"certificate": str(folder / "tls.pem"), "key": str(folder / "tls.key")}
        with running(folder, auth, {"tls": tls}) as address:
            yield Registry(address, folder / "storage", folder / "ca.pem")


def token_server(folder: Path) -> type[BaseHTTPRequestHandler]:
    login = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    chain = {"x5c": ["".join((folder / "ca.pem").read_text().splitlines()[1:-1])]}

    class Tokens(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            given, now = self.headers["Authorization"], int(time.time())
            scopes = [it.split(":") for it in parse_qs(urlsplit(self.path).query).get("scope", [])]
            access = [
                {"type": kind, "name": name, "actions": asked.split(",") if given else ["pull"]}
                for kind, name, asked in scopes
                if given or name.startswith("public/")
            ]
            claims = {"iss": "test", "aud": "registry", "nbf": now, "exp": now + 300}
            key = (folder / "ca.key").read_text()
            token = jwt.encode(claims | {"access": access}, key, "RS256", chain)
            is_welcome = given in (None, login)
            self.send_response(200 if is_welcome else 401)
            self.end_headers()
            self.wfile.write(json.dumps({"token": token} if is_welcome else {}).encode())

    return Tokens


@contextmanager
def running(folder: Path, auth: object, http: dict[str, object]) -> Iterator[str]:
    config = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(folder / "storage")}},
        "http": {"addr": "127.0.0.1:0"} | http,
        "auth": auth,
    }
    (folder / "config.yml").write_text(json.dumps(config))
    command, log = [os.environ["REGISTRY_BIN"], "serve", "config.yml"], folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as process,
    ):
        try:
            while not (found := re.search(r"listening on ([\d.:]+)", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.02)
            yield found[1]
        finally:
            process.terminate()
