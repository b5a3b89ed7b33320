"""What the command line reads."""

import base64
import json
from pathlib import Path

import pytest

from client import Client
from components import component
from host_process import HostProcess
from stated import Stated
from upstream import Upstream

PAYLOAD = Stated("arguments; result | up to 1 GiB")
DOWNLOAD = Stated("a download or a pull | 1 GiB")
SCRYPT = Stated("catalogs and keys | 256 MiB")
FILES = {
    Stated("`apply` | 8 MiB"): "apply -f {file}",
    Stated("catalogs and keys | keys of 1 MiB"): "plugin sign {component} --key {file}",
}


def refusal(folder: Path, words: str, **settings: str) -> str:
    (path := folder / "plugin.wasm").write_bytes(component())
    arguments = [it.format(component=path, file=folder / "file") for it in words.split()]
    settings |= {"COSIGN_PASSWORD": "password", "HOME": str(folder)}
    done = HostProcess(folder, settings).run(*arguments)
    assert done.returncode
    return done.stderr


@pytest.mark.parametrize("stated", FILES, ids=str)
def test_a_file_that_is_too_large_is_refused(admin: Client, tmp_path: Path, stated: Stated) -> None:
    host = {"TENON_URL": admin.host.url, "TENON_TOKEN": admin.host.token}
    for length, is_refused in [(stated.number, False), (stated.number + 1, True)]:
        (tmp_path / "file").write_text("=".ljust(length))
        assert (stated.spelling in refusal(tmp_path, FILES[stated], **host)) == is_refused


def test_a_host_does_not_start_with_too_large_a_payload(tmp_path: Path) -> None:
    words = f"serve --listen 127.0.0.1:0 --max-payload {PAYLOAD.number + 1}"
    assert "1GiB" in refusal(tmp_path, words)


def test_a_download_of_a_terabyte_is_refused(tmp_path: Path, upstream: Upstream) -> None:
    assert DOWNLOAD.spelling in refusal(tmp_path, f"plugin inspect {upstream.url}/huge")


def test_a_key_that_takes_too_much_memory_is_not_opened(tmp_path: Path) -> None:
    cost = {"N": 1024, "r": SCRYPT.number // (128 * 1024) + 1, "p": 1}
    envelope = {
        "kdf": {"name": "scrypt", "params": cost, "salt": "A" * 44},
        "cipher": {"name": "nacl/secretbox", "nonce": "A" * 32},
        "ciphertext": "A" * 64,
    }
    text, label = (
        base64.encodebytes(json.dumps(envelope).encode()),
        "ENCRYPTED SIGSTORE PRIVATE KEY",
    )
    (tmp_path / "file").write_text(
        f"-----BEGIN {label}-----\n{text.decode()}-----END {label}-----\n"
    )
    assert SCRYPT.spelling in refusal(tmp_path, "plugin sign {component} --key {file}")
