"""What the host holds, from `/proc` and `/metrics`, and how far each figure may move."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scene import Scene

Reading = dict[str, int]

# Each of the database's two engines fills one, and then begins another.
MEMTABLES = 32 + 96
# Each of 64 warm slots keeps up to 2 MiB of memory, and under 1 MiB of stack and table.
POOL = 64 * 3
# The records' block cache, and what the allocator keeps of freed memory. A leak would be here.
HEAP = 4 + 28

# By how much a figure may grow. Memory is in MiB.
MAY_GROW = {
    "memtables": MEMTABLES,
    "pool": POOL,
    "heap": HEAP,
    "anonymous": MEMTABLES + POOL + HEAP,
    # Pages of the program and of compiled code are read at first use.
    "resident": MEMTABLES + POOL + HEAP + 32,
    # The pool keeps 64 slots warm, each cut into as many as four mappings.
    "mappings": 64 * 4,
    # tokio keeps a thread for blocking work for ten seconds, and the host's chores have some.
    "threads": 2,
}
EXACT = ("code", "descriptors", "children", "tasks", "connections")
NONE_AT_REST = ("slots", "places", "guest_memory", "runs", "peers", "upstream")
# `db_files` grows with what is stored, so it is only shown.
COLUMNS = (*MAY_GROW, *EXACT, *NONE_AT_REST, "db_files")

METRICS = {
    "tasks": "tenon_tasks",
    "connections": "tenon_connections",
    "slots": "tenon_guest_slots",
    "places": "tenon_pool_used",
    "guest_memory": "tenon_guest_memory_bytes",
    "runs": "tenon_runs_running",
    "peers": "tenon_peers",
}


def faults(first: Reading, last: Reading) -> list[str]:
    def is_wrong(name: str) -> bool:
        if name in MAY_GROW:
            return last[name] > first[name] + MAY_GROW[name]
        return (
            last[name] != first[name] if name in EXACT else name in NONE_AT_REST and last[name] > 0
        )

    return [f"{name} went from {first[name]} to {last[name]}" for name in last if is_wrong(name)]


def read(scene: Scene) -> Reading:
    """It lacks the figures that this binary has no metric for."""
    process, maps = Path(f"/proc/{scene.pid}"), list(mappings(scene.pid))
    targets = descriptors(scene)
    db_files = sum(count for target, count in targets.items() if is_of_database(scene, target))
    anonymous = sum(it.anonymous for it in maps)
    memtables = sum(it.anonymous for it in maps if it.is_memtable)
    pool = sum(it.anonymous for it in maps if it.is_of_pool)
    reading = {
        "memtables": memtables >> 10,
        "pool": pool >> 10,
        "heap": (anonymous - memtables - pool) >> 10,
        "anonymous": anonymous >> 10,
        "resident": sum(it.resident for it in maps) >> 10,
        "mappings": len(maps),
        "threads": len(list((process / "task").iterdir())),
        "code": sum("ex" in it.flags for it in maps),
        "descriptors": targets.total() - db_files,
        "children": sum(parent == scene.pid for parent in parents()),
        "upstream": len(scene.vendor.connections),
        "db_files": db_files,
    }
    page = scene.admin.read("GET", "/metrics").decode()
    for name, metric in METRICS.items():
        if series := re.findall(rf"^{metric}(?:{{.*}})? (\d+)$", page, re.MULTILINE):
            reading[name] = sum(map(int, series))
    # Upwards, so that a single byte shows.
    reading["guest_memory"] = -(-reading["guest_memory"] >> 20)
    return reading


# In KiB, as in host/cli/src/allocator.rs.
LARGE = 32 << 10


@dataclass
class Mapping:
    """Sizes are in KiB."""

    size: int
    resident: int
    anonymous: int
    flags: list[str]
    has_name: bool

    @property
    def is_memtable(self) -> bool:
        """The host gets only blocks this large from malloc. mimalloc and the pool map with `nr`."""
        is_mallocs = not self.has_name and "wr" in self.flags and "nr" not in self.flags
        return is_mallocs and self.size >= LARGE

    @property
    def is_of_pool(self) -> bool:
        """mimalloc's arenas are large and writable, and no guest here has so much memory."""
        return "nr" in self.flags and not ("wr" in self.flags and self.size >= LARGE)


def mappings(pid: int) -> Iterator[Mapping]:
    name, sizes = "", {}
    for line in Path(f"/proc/{pid}/smaps").read_text().splitlines():
        key, _, rest = line.partition(" ")
        if not key.endswith(":"):
            name = "".join(rest.split()[4:])
        elif key in ("Size:", "Rss:", "Anonymous:"):
            sizes[key] = int(rest.split()[0])
        elif key == "VmFlags:":
            yield Mapping(
                sizes["Size:"], sizes["Rss:"], sizes["Anonymous:"], rest.split(), bool(name)
            )


def descriptors(scene: Scene) -> Counter[str]:
    """By what they lead to."""
    targets: Counter[str] = Counter()
    for link in Path(f"/proc/{scene.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            targets[re.sub(r":\[\d+]$", "", str(link.readlink()))] += 1
    return targets


def is_of_database(scene: Scene, target: str) -> bool:
    folders = (scene.host.data / "db", scene.host.data / "services/db")
    return any(Path(target).is_relative_to(it.resolve()) for it in folders)


def status(pid: int | str) -> list[str]:
    """The fields of proc_pid_stat(5), from the third."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def parents() -> Iterator[int]:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            yield int(status(process.name)[1])


def seconds_of_cpu(pid: int) -> float:
    """With that of the children that it has waited for."""
    return sum(map(int, status(pid)[11:15])) / os.sysconf("SC_CLK_TCK")
