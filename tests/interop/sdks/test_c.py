"""The C client: its own checks, and then its runner and its example against the real host."""

import json
import os
import random
import re
import secrets
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from host import Host
from model import Model
from packages import SUITE, run
from web import Exchange, serving

PATIENCE = 180
# The client has no token callback, and repeats nothing by itself.
LEFT_OUT = {"refresh", "throttled"}
QUESTION = "Only once."
# The seconds that each spoken reply lasts. Only the last is meant to be heard to its end.
REPLY_SECONDS = [50, 50, 0.2]


def until(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "it has not come about"
        time.sleep(0.05)
    return found


@dataclass
class Program:
    """One that runs, with what it has printed so far."""

    process: subprocess.Popen[str]
    lines: list[str] = field(default_factory=list)

    def wait_for(self, pattern: str) -> re.Match[str]:
        def look() -> re.Match[str] | None:
            has_ended = self.process.returncode is not None
            found = re.search(pattern, "".join(self.lines))
            assert found or not has_ended, "".join(self.lines)
            return found

        found: re.Match[str] = until(look)
        return found

    def read(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            self.lines.append(line)
        self.process.wait()

    def finish(self) -> None:
        until(lambda: self.process.returncode is not None)
        assert self.process.returncode == 0, "".join(self.lines)

    def steps(self) -> list[Any]:
        self.finish()
        return [line for line in map(json.loads, self.lines) if "step" in line]


@dataclass
class Bench:
    """A workspace, scripted models, and one device's key and folder."""

    host: Host
    workspace: str
    build: Path
    folder: Path
    variables: dict[str, str] = field(default_factory=dict)
    programs: list[Program] = field(default_factory=list)
    utterances: list[bytes] = field(default_factory=list)
    spoken: int = 0
    is_paced: bool = False

    def tenon(self, *arguments: str | Path) -> str:
        return self.host.tenon(*map(str, arguments), "-w", self.workspace)

    def json(self, *arguments: str) -> Any:
        return json.loads(self.tenon(*arguments, "--json"))

    def register(self) -> None:
        token = self.tenon("device", "token", "create", "--agent=helper")
        self.variables["TENON_REGISTRATION"] = token

    def start(self, program: str, *arguments: str) -> Program:
        process = subprocess.Popen(
            [self.build / "checked" / program, *arguments],
            cwd=self.folder,
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.programs.append(started := Program(process))
        threading.Thread(target=started.read).start()
        return started

    def respond(self, exchange: Exchange) -> None:
        if "/audio/" not in exchange.path:
            Model(self.wait_for_delta).respond(exchange)
            return
        body = exchange.read_body()
        if exchange.path.endswith("/speech"):
            samples = b"\x00\x10\x00\xf0" * int(12_000 * REPLY_SECONDS[self.spoken])
            self.spoken += 1
            exchange.answer(200, {"content-type": "audio/pcm"}, samples)
        else:
            self.utterances.append(body)
            transcript = json.dumps({"text": QUESTION}).encode()
            exchange.answer(200, {"content-type": "application/json"}, transcript)

    def wait_for_delta(self, word: str) -> None:
        """Deltas are not stored, so a model that ran ahead would leave some of them unseen."""
        if self.is_paced:
            self.programs[-1].wait_for(re.escape(f'{word}"}}\n') + r"\Z")


@pytest.fixture(scope="module")
def make(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Path]:
    if not shutil.which("make") or not shutil.which("cc"):
        pytest.skip("`make` or `cc` is not on PATH")
    build = tmp_path_factory.mktemp("c")
    vectors = Path(os.environ["DOCS"], "peer-vectors.json").resolve()
    settings = [f"BUILD={build}", f"VECTORS={vectors}", f"RUNNERS={SUITE.resolve() / 'c'}"]

    def make(*targets: str) -> Path:
        goals = [target.format(build=build) for target in targets]
        run("make", "-j2", *settings, *goals, folder=Path(os.environ["SDKS"], "c"))
        return build

    return make


@pytest.fixture
def bench(host: Host, make: Callable[..., Path], tmp_path: Path) -> Iterator[Bench]:
    build = make("{build}/checked/runner", "{build}/checked/lamp")
    bench = Bench(host, host.add_workspace(), build, tmp_path)
    bench.variables = {
        "TENON_URL": host.url,
        "TENON_WORKSPACE": bench.workspace,
        "DEVICE_SEED": secrets.token_hex(32),
    }
    with serving(bench.respond) as model_url:
        host.add_helper(bench.workspace, model_url)
        try:
            yield bench
        finally:
            for program in bench.programs:
                program.process.kill()
            bench.tenon("agent", "delete", "helper", "--yes")


def test_it_passes_its_own_tests(make: Callable[..., Path]) -> None:
    make("test")


def test_it_is_small_and_needs_nothing(make: Callable[..., Path]) -> None:
    make("all", "footprint")


def test_the_transcript_is_the_expected_one(bench: Bench) -> None:
    bench.is_paced = True
    bench.variables["TENON_TOKEN"] = bench.host.add_token(bench.workspace, "member")
    bench.variables["TENON_ADMIN_TOKEN"] = bench.host.add_token(bench.workspace, "admin")
    expected = map(json.loads, (SUITE / "expected.jsonl").read_text().splitlines())
    steps = bench.start("runner", "scenario").steps()
    assert steps == [step for step in expected if step["step"] not in LEFT_OUT]


def test_a_large_file_passes_by_credit(bench: Bench) -> None:
    bench.variables["TENON_TOKEN"] = bench.host.add_token(bench.workspace, "member")
    assert bench.start("runner", "transfer").steps() == [
        {"step": "transfer", "stored": 210_000, "before_credit": 512, "compared": 210_000}
    ]


def test_an_agent_calls_the_tool_of_a_device_that_has_paired(bench: Bench) -> None:
    device = bench.start("runner", "tools")
    bench.tenon("device", "pair", device.wait_for(r'"code":"(.+?)"')[1], "--agent=helper")
    _, welcome, call, turn = device.steps()
    assert welcome == {"step": "welcome", "name": "gadget", "agent": "helper"}
    assert call == {"step": "set_volume", "percent": 30}
    assert (turn["results"], turn["status"]) == (["device_set_volume ok"], "completed")


def test_a_voice_is_interrupted_barged_in_on_and_heard_out(bench: Bench) -> None:
    bench.tenon("agent", "edit", "helper", "--transcriber=scripted", "--speaker=scripted")
    bench.register()
    steps = bench.start("runner", "voice").steps()
    captions = [(it["role"], it["text"]) for it in steps if it["step"] == "caption"]
    assert captions == [("user", QUESTION), ("assistant", f"You said: {QUESTION}")] * 3
    interrupted, last = (it for it in steps if it["step"] != "caption")
    assert (interrupted["hushes"], last["hushes"]) == (1, 2)
    assert interrupted["milliseconds"] < REPLY_SECONDS[0] * 1000
    assert last["milliseconds"] == pytest.approx(REPLY_SECONDS[-1] * 1000, abs=20)
    said = (b"\x10" * 32 + b"\xf0" * 32) * 250
    assert [said in upload for upload in bench.utterances] == [True] * 3


def test_readings_are_read_back(bench: Bench) -> None:
    bench.tenon("enable", "telemetry")
    bench.register()
    steps = bench.start("runner", "telemetry").steps()
    assert steps == [{"step": "telemetry", "stored": 120, "dropped": 0}]
    assert latest(bench, "gadget") == {
        "battery.percent": 70,
        "battery.charging": False,
        "position.longitude": -2.35,
        "network.name": 'Café "upstairs"\\\n',
        "custom.lux": 120,
    }
    history = bench.json(
        "telemetry", "query", "gadget", "battery.percent", "--from=1h", "--step=1m"
    )
    assert [window["last"] for window in history["windows"]] == list(range(99, 69, -1))


def latest(bench: Bench, device: str) -> dict[str, Any]:
    metrics = bench.json("telemetry", "show", device)["metrics"]
    return {name: metric["value"] for name, metric in metrics.items()}


@dataclass
class Fleet:
    """The host takes two keys, of which devices trust only the maker's."""

    bench: Bench
    model: str = "gadget"

    def __post_init__(self) -> None:
        maker, other = (
            self.bench.tenon("ota", "new-key", self.key(it)) for it in ("maker", "other")
        )
        self.bench.tenon("enable", "ota", f"--config=keys={maker},{other}")
        self.bench.variables.update(FIRMWARE_KEY=maker, DEVICE_MODEL=self.model)

    def key(self, signer: str) -> Path:
        return self.bench.folder / f"{signer}.key"

    def publish(self, version: str, signer: str = "maker") -> bytes:
        image = self.bench.folder / version
        image.write_bytes(random.Random(version).randbytes(200_000))
        stage = ["--channel=stable", "--percent=100", f"--key={self.key(signer)}"]
        self.bench.tenon("ota", "publish", self.model, version, image, *stage)
        return image.read_bytes()

    def roll_back(self, signer: str = "maker") -> bytes:
        earlier = self.publish("1.4.0")
        self.publish("1.5.0")
        order = [self.model, "1.5.0", "--to=1.4.0", f"--key={self.key(signer)}"]
        self.bench.tenon("ota", "rollback", *order)
        return earlier

    def update(self, running: str, trouble: str = "none") -> Any:
        [step] = self.bench.start("runner", "update", running, trouble).steps()
        return step

    def reported(self) -> tuple[str, str, str | None]:
        [device] = self.bench.json("ota", "devices")
        return device["version"], device["outcome"], device["error"]


@pytest.fixture
def fleet(bench: Bench) -> Fleet:
    bench.register()
    return Fleet(bench)


def test_an_update_resumes_after_a_dropped_connection(fleet: Fleet) -> None:
    image = fleet.publish("1.4.0")
    step = fleet.update("1.0.0", "drop")
    assert (step["outcome"], step["connections"], step["written"]) == ("done", 2, len(image))
    assert (fleet.bench.folder / "image.bin").read_bytes() == image
    assert fleet.reported() == ("1.4.0", "installed", None)
    assert fleet.update("1.4.0")["outcome"] == "there is no update"


def test_a_wrong_signature_is_refused(fleet: Fleet) -> None:
    fleet.publish("1.4.0", signer="other")
    cause = "the image's signature is not that of a trusted key"
    step = fleet.update("1.0.0")
    assert (step["outcome"], step["written"]) == (cause, 0)
    assert fleet.reported() == ("1.0.0", "failed", cause)


def test_a_wrong_hash_is_refused(fleet: Fleet) -> None:
    fleet.publish("1.4.0")
    cause = "the image's SHA-256 is not the one that was signed"
    assert fleet.update("1.0.0", "flip")["outcome"] == cause
    assert fleet.reported() == ("1.0.0", "failed", cause)


@pytest.mark.parametrize(
    ("signer", "trouble", "cause"),
    [
        ("maker", "hide_order", "the image is not newer, and has no order to roll back"),
        ("other", "none", "no trusted key has ordered a rollback between these versions"),
    ],
    ids=["no order", "another key's order"],
)
def test_a_downgrade_is_refused(fleet: Fleet, signer: str, trouble: str, cause: str) -> None:
    fleet.roll_back(signer)
    step = fleet.update("1.5.0", trouble)
    assert (step["outcome"], step["version"], step["written"]) == (cause, "1.4.0", 0)
    assert fleet.reported() == ("1.5.0", "failed", cause)


def test_an_ordered_rollback_is_installed(fleet: Fleet) -> None:
    earlier = fleet.roll_back()
    assert fleet.update("1.5.0")["outcome"] == "done"
    assert (fleet.bench.folder / "image.bin").read_bytes() == earlier
    assert fleet.reported() == ("1.4.0", "installed", None)


def test_the_example_pairs_updates_serves_and_reports(bench: Bench) -> None:
    bench.tenon("enable", "telemetry")
    fleet = Fleet(bench, model="lamp")
    image = fleet.publish("1.4.0")
    lamp = bench.start("lamp", bench.host.url, bench.workspace, bench.variables["FIRMWARE_KEY"])
    code = lamp.wait_for(r"Waiting for `tenon device pair (.+)`")[1]
    bench.tenon("device", "pair", code, "--owner=administrator")
    lamp.wait_for("Connected as lamp\nUpdated to 1.4.0\n")
    assert (bench.folder / "firmware.bin").read_bytes() == image
    until(lambda: fleet.reported() == ("1.4.0", "installed", None))

    bench.tenon("device", "accept", "lamp")
    assert bench.tenon("call", "device-lamp_set_brightness", '{"percent": 30}') == "30"
    until(lambda: latest(bench, "lamp") == {"custom.brightness": 30, "system.version": "1.4.0"})

    # An edit ends its connection, and it comes back by its key.
    bench.tenon("device", "edit", "lamp", "--name=hall", "--agent=helper")
    lamp.wait_for("Connected as hall\n")
    lamp.process.terminate()
    lamp.finish()
