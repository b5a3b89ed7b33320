"""The `android` driver and its tools, through the real adb client and a mock of its server."""

import base64
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from adb_mock import PICTURE, Device, Server

from host import Host
from host_process import eventually

FIRST, SECOND = "emulator-5554", "R58M123"


@pytest.fixture
def adb(host: Host, tmp_path: Path) -> Iterator[Server]:
    with Server.running(tmp_path, FIRST, SECOND) as server:
        (tmp_path / "project").mkdir()
        host.tenon("enable", "android", "--yes", *server.flags(), f"--mount={tmp_path}/project:ro")
        yield server
        for lease in host.ask("GET", "/sandboxes")["leases"]:
            host.ask("DELETE", f"/sandboxes/{lease['id']}")
        host.tenon("disable", "android")


@pytest.fixture
def device(host: Host, adb: Server) -> Device:
    """The one that the tools have leased."""
    host.call("android_shell", command="true")
    adb.devices[FIRST].events()
    return adb.devices[FIRST]


def lease(host: Host, name: str) -> str:
    return "/sandboxes/" + str(
        host.ask("POST", "/sandboxes", {"drivers": ["android"], "name": name})["id"]
    )


def run(host: Host, sandbox: str, script: str) -> Any:
    return host.ask("POST", f"{sandbox}/exec", {"script": script})


def test_it_keeps_the_contract(host: Host, adb: Server) -> None:
    built = Path(os.environ.get("TENON_PLUGINS", os.devnull), "android.wasm")
    driver = [str(built)] if built.exists() else ["--built-in", "android"]
    assert "cases passed" in host.tenon("plugin", "test", *driver, *adb.flags())


def test_an_app_is_installed_and_launched(host: Host, device: Device, tmp_path: Path) -> None:
    apk = b"com.example\n" + PICTURE * 8
    (tmp_path / "project/my app.apk").write_bytes(apk)
    (tmp_path / "project/notes.txt").write_text("no app")
    assert "No activities" in host.failure("android_launch", package="com.example")
    assert "NOT_APK" in host.failure("android_install", path="notes.txt")
    assert "cannot read" in host.failure("android_install", path="missing.apk")
    host.call("android_install", path="my app.apk")
    host.call("android_launch", package="com.example")
    assert (device.data / "app/com.example").read_bytes() == apk
    assert device.events() == ["launch|com.example"]


def test_taps_and_keys_arrive_as_given(host: Host, device: Device) -> None:
    host.call("android_tap", x=10, y=20)
    host.call("android_type", text="it's $(a) 5%s\n")
    assert "ASCII" in host.failure("android_type", text="é")
    assert device.events() == [
        "tap|10|20",
        "text|it's%s$(a)%s5%",
        "text|s",
        "keyevent|KEYCODE_ENTER",
    ]


@pytest.mark.usefixtures("device")
def test_a_screenshot_keeps_its_bytes(host: Host) -> None:
    answer = host.ask("POST", "/tools/android_screenshot", {})
    assert base64.b64encode(PICTURE).decode() in str(answer)


@pytest.mark.usefixtures("device")
def test_a_script_may_be_longer_than_a_request_to_adb(host: Host) -> None:
    ran = host.call("android_shell", command=f"# {'x' * 100_000}\necho end; exit 1")
    assert (ran["stdout"], ran["exit_code"]) == ("end\n", 1)


def test_reset_removes_only_what_the_lease_added(host: Host, device: Device) -> None:
    mess = "touch file /data/app/com.added; setsid sleep 600 >/dev/null 2>&1 & echo $!"
    process = int(host.call("android_shell", command=mess)["stdout"])
    host.call("android_reset")
    left = host.call("android_shell", command=f"ls; cat /proc/{process}/cmdline")
    assert (left["stdout"], device.apps()) == ("", {"com.owner"})


def test_a_third_lease_waits_for_one_of_two_devices(host: Host, adb: Server) -> None:
    first, second = lease(host, "first"), lease(host, "second")
    run(host, first, "touch file /data/app/com.first")
    assert run(host, second, "ls . /data/app/com.first")["exit_code"] != 0
    with ThreadPoolExecutor() as threads:
        third = threads.submit(lease, host, "third")
        with pytest.raises(TimeoutError):
            third.result(timeout=1)
        host.ask("DELETE", first)
        assert run(host, third.result(), "ls")["stdout"] == ""
    assert adb.devices[FIRST].apps() == {"com.owner"}


def test_a_device_that_was_unplugged_is_cleaned_before_use(host: Host, adb: Server) -> None:
    device, sandbox = adb.devices[FIRST], lease(host, "first")
    run(host, sandbox, "touch /data/app/com.left")
    device.state = "offline"
    status, answer = host.send("POST", f"{sandbox}/exec", {"script": "true"})
    assert status >= 400
    assert "offline" in answer["error"]["message"]
    host.ask("DELETE", sandbox)
    eventually(lambda: not any(it["sandboxes"] for it in host.ask("GET", "/sandboxes")["drivers"]))
    device.state = "device"
    assert "com.left" in device.apps()
    lease(host, "next")
    assert device.apps() == {"com.owner"}


def test_a_sandbox_that_fails_to_reset_is_never_leased_again(host: Host, adb: Server) -> None:
    def driver() -> Any:
        drivers = host.ask("GET", "/sandboxes")["drivers"]
        return next(it for it in drivers if it["name"] == "android")

    host.tenon("enable", "android", *adb.flags(), f"--config=serials={FIRST}", "--config=warm=1")
    eventually(lambda: driver()["warm"] == 1)
    host.ask("DELETE", lease(host, "first"))
    eventually(lambda: driver()["warm"] == 1)

    sandbox = lease(host, "second")
    adb.devices[FIRST].state = "offline"
    host.ask("DELETE", sandbox)
    eventually(lambda: driver()["sandboxes"] == 0)
    assert "cannot be reset" in host.log.read_text()


def test_only_the_serials_that_are_named_are_used(host: Host, adb: Server) -> None:
    host.tenon("enable", "android", *adb.flags(), f"--config=serials={SECOND}")
    adb.devices[SECOND].state = "unauthorized"
    assert f"{SECOND} is unauthorized" in host.failure("android_tap", x=1, y=1)
    assert not (adb.devices[FIRST].data / "events").exists()
