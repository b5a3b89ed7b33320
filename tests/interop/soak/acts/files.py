"""Uploads and downloads."""

from random import Random

from client import expect
from scene import LARGE_FILE, Scene, linger, word


def transfer_file(scene: Scene, chance: Random) -> None:
    path, content = f"files/{word(chance)}", chance.randbytes(chance.randrange(1, 500_000))
    scene.member.ask("PUT", path, content)
    expect(scene.member.read("GET", path), content)
    scene.member.ask("DELETE", path)


def drop_upload(scene: Scene, chance: Random) -> None:
    path = f"files/{word(chance)}"
    with scene.member.begin("PUT", path, bytes(400_000), unsent=chance.randrange(1, 400_000)):
        linger(chance)
    expect(scene.member.refusal("GET", path), (404, "not_found"))


def drop_download(scene: Scene, chance: Random) -> None:
    with scene.member.stream("GET", "files/large") as reply:
        expect(reply.read(1000), LARGE_FILE[:1000])
        linger(chance)
