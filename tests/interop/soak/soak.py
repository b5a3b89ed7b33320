"""Gives a host mixed work for a long time, and checks that it ends as it began."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import gauges
from gauges import Reading
from host_process import HostProcess
from mix import Mix
from scene import Scene
from vendor import Vendor

MINUTES = float(os.environ.get("SOAK_MINUTES", "20"))
SEED = int(os.environ.get("SOAK_SEED", "1"))
WARM_UP_SECONDS = min(120, MINUTES * 30)
# Longer than tokio keeps an idle thread.
QUIET_SECONDS = 12


def show(when: str, acts: object, figures: dict[str, str] | Reading) -> None:
    cells = (f"{figures.get(name, '-'):>{max(len(name), 5)}}" for name in gauges.COLUMNS)
    print(f"{when:>6} {acts:>7}", *cells, flush=True)


def at_rest(scene: Scene) -> Reading:
    """The least of each figure in five readings, since the host's chores come and go."""
    time.sleep(QUIET_SECONDS / 2)
    scene.vendor.close_idle_connections()
    time.sleep(QUIET_SECONDS / 2)
    readings = []
    for _ in range(5):
        readings.append(gauges.read(scene))
        time.sleep(0.7)
    return {name: min(each[name] for each in readings) for name in readings[0]}


def soak(scene: Scene) -> list[str]:
    """Gives what is not as it was."""
    mix = Mix(scene, SEED)
    print(f"seed {SEED}, {MINUTES:g} minutes after a warm-up; memory in MiB", flush=True)
    mix.rehearse()
    mix.play(WARM_UP_SECONDS)
    mix.done.clear()
    first, descriptors = at_rest(scene), gauges.descriptors(scene)
    show("minute", "acts", {name: name for name in gauges.COLUMNS})
    show("before", 0, first)

    minute = 0.0
    while (step := min(1, MINUTES - minute)) > 0:
        mix.play(60 * step)
        minute += step
        show(f"{minute:g}", mix.done.total(), gauges.read(scene))

    # What is only slow to end gets more time.
    for _ in range(3):
        show("after", mix.done.total(), last := at_rest(scene))
        if not (faults := gauges.faults(first, last)):
            break
    print(", ".join(f"{act} {count}" for act, count in mix.done.most_common()))
    if missing := [name for name in gauges.COLUMNS if name not in last]:
        print(f"not checked, since this binary has no metric for them: {', '.join(missing)}")
    if last["descriptors"] != first["descriptors"]:
        now = gauges.descriptors(scene)
        print(f"opened: {dict(now - descriptors)}\nclosed: {dict(descriptors - now)}")
    return faults


def main() -> None:
    folder = Path(tempfile.mkdtemp(prefix="tenon-soak-"))
    cache = os.environ.get("TENON_CACHE", f"{folder}/compiled")
    # So that code keeps leaving memory and coming back.
    host = HostProcess(folder, {"TENON_CACHE": cache}, "--keep-code", "2s")
    print(f"the host's data and log are in {folder}, which is kept if this fails")
    try:
        with Vendor().serving() as vendor:
            host.start()
            faults = soak(Scene(host, vendor))
            if code := host.stop():
                faults.append(f"the host exited with {code}")
    finally:
        host.kill()
    faults += [line for line in host.log.read_text().splitlines() if "panicked at" in line]
    if faults:
        sys.exit("\n".join(faults))
    shutil.rmtree(folder)
    print("each count has ended where it began, and memory within its bounds")


if __name__ == "__main__":
    main()
