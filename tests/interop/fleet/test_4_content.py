"""docs/content.md."""

from random import Random

import pytest
from device import Device
from fleet_host import Host
from library import Library
from replies import Refused
from swapping import swap_under_load
from waiting import each

# What a device asks for, and which file that gives of `greeting` and of `story-fox`.
TASTES = [
    (["fr-CA", "en"], "fr-ca", "fr"),
    (["fr-BE"], "fr", "fr"),
    (["de", "en"], "en", "en"),
    (["ja"], "any", None),
]
# The one device that is entitled to `dance`.
DANCER = -1


def file(item: str, locale: str = "any", version: int = 1) -> bytes:
    return Random(f"{item} {locale} {version}").randbytes(10_000)


async def publish(host: Host, item: str, locale: str, flags: str = "", version: int = 1) -> None:
    name = host.write(f"{item}.{'zip' if item == 'dance' else 'ogg'}", file(item, locale, version))
    await host.tenon(f"content publish {item} {name} --locale {locale} {flags}")


def taste(device: Device) -> tuple[list[str], str, str | None]:
    return TASTES[device.number % len(TASTES)]


@pytest.fixture(scope="module")
async def libraries(host: Host, fleet: list[Device]) -> list[Library]:
    await host.enable("content")
    await publish(host, "chime", "any", "--free")
    for locale in "any", "en", "fr", "fr-ca":
        await publish(host, "greeting", locale, "--free")
    for locale in "en", "fr":
        await publish(host, "story-fox", locale, "--title 'The fox'")
    await publish(host, "dance", "any", "--kind animation")
    await host.tenon("content entitle 'story-*' --person ada --for 30d")
    await host.tenon(f"content entitle dance --device {fleet[DANCER].name}")
    return [Library(device, taste(device)[0]) for device in fleet]


async def test_each_gets_its_locale_of_what_it_may_have(
    host: Host, libraries: list[Library]
) -> None:
    await each(libraries, Library.sync)
    for library in libraries:
        _, greeting, story = taste(library.device)
        expected = {"chime": file("chime"), "greeting": file("greeting", greeting)}
        if story and library.device.owner == "ada":
            expected["story-fox"] = file("story-fox", story)
        if library is libraries[DANCER]:
            expected["dance"] = file("dance")
        assert library.files == expected, library.device
    assert {"chime", "dance", "greeting", "story-fox"} <= (await host.table("content list")).keys()
    assert "story-*" in (await host.table("content entitlements"))["ada"]


async def test_knowing_a_path_entitles_nobody(libraries: list[Library]) -> None:
    with pytest.raises(Refused, match=r"forbidden: .*entitle"):
        await libraries[0].device.download("content", libraries[DANCER].paths["dance"])


async def test_a_sync_fetches_only_what_has_changed(host: Host, libraries: list[Library]) -> None:
    await publish(host, "chime", "any")
    await publish(host, "greeting", "fr", version=2)
    fetched = await each(libraries, Library.sync)
    assert fetched == [["greeting"] if taste(it.device)[1] == "fr" else [] for it in libraries]

    belgian = libraries[1]
    assert belgian.files["greeting"] == file("greeting", "fr", 2)
    unchanged = await belgian.manifest(revision=belgian.revision)
    assert unchanged == {"revision": belgian.revision, "fetch": [], "remove": [], "more": False}

    await host.tenon("content edit greeting --locale fr --current 1")
    assert await belgian.sync() == ["greeting"]
    assert belgian.files["greeting"] == file("greeting", "fr")


async def test_a_swap_breaks_no_sync(host: Host, libraries: list[Library]) -> None:
    held = await libraries[0].device.connection.request(
        f"GET services/content/http/{libraries[0].paths['chime']}"
    )

    async def sync_afresh(library: Library, _: int) -> None:
        empty = Library(library.device, library.locales)
        await empty.sync()
        assert (empty.files, empty.revision) == (library.files, library.revision)

    await swap_under_load(host, "content", libraries[1:5], sync_afresh)
    assert await held.read() == file("chime")


async def test_a_revocation_holds_at_once(host: Host, libraries: list[Library]) -> None:
    dancer = libraries[DANCER]
    await host.tenon(f"content revoke dance --device {dancer.device.name}")
    with pytest.raises(Refused, match=r"forbidden: .*entitle"):
        await dancer.device.download("content", dancer.paths["dance"])
    assert await dancer.sync() == []
    assert "dance" not in dancer.files


async def test_an_owners_entitlement_ends_on_all_their_devices(
    host: Host, libraries: list[Library]
) -> None:
    readers = [library for library in libraries if "story-fox" in library.files]
    first = readers[0]
    host.clock.advance(days=29)
    assert await first.device.download("content", first.paths["story-fox"])
    host.clock.advance(days=1)
    with pytest.raises(Refused, match=r"forbidden: .*entitle"):
        await first.device.download("content", first.paths["story-fox"])
    await each(readers, Library.sync)
    assert all(library.files.keys() == {"chime", "greeting"} for library in readers)
