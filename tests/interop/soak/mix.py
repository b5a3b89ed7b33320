"""Picks acts by a seed, and paces them."""

import os
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from random import Random

from acts import agents, calls, changes, devices, files, mcp, services
from gauges import seconds_of_cpu
from scene import Act, Scene

WEIGHTS: dict[Act, float] = {
    calls.call: 20,
    calls.use_capabilities: 5,
    calls.trap: 5,
    calls.time_out: 2,
    calls.drop_call: 5,
    calls.drop_request: 2,
    calls.run_js: 2,
    calls.drop_js: 1,
    files.transfer_file: 2,
    files.drop_upload: 2,
    files.drop_download: 2,
    mcp.mcp_call: 10,
    mcp.drop_mcp_call: 2,
    mcp.mcp_session: 3,
    mcp.abandon_session: 1,
    mcp.mcp_on_stdio: 1,
    changes.hot_swap: 1,
    changes.swap_in_new_code: 0.2,
    changes.enable_and_disable: 1,
    changes.pass_through_workspace: 1,
    agents.ask_model: 3,
    agents.drop_model_stream: 3,
    agents.run_agent: 2,
    agents.cancel_run: 2,
    services.move_points: 3,
    services.drop_method: 1,
    devices.visit_as_device: 2,
    devices.drop_greeting: 1,
}
AT_ONCE = 6
# For the host, this program and their children together.
CORES = 0.5


class Mix:
    def __init__(self, scene: Scene, seed: int) -> None:
        self.scene, self.chance = scene, Random(seed)
        self.done: Counter[str] = Counter()

    def perform(self, act: Act, seed: int) -> str:
        try:
            act(self.scene, Random(seed))
        except Exception as failure:
            failure.add_note(f"in {act.__name__}, with Random({seed})")
            raise
        return act.__name__

    def rehearse(self) -> None:
        """Has the host compile and start all that it does at first use."""
        for act in WEIGHTS:
            for _ in range(8):
                self.perform(act, self.chance.getrandbits(64))

    def play(self, seconds: float) -> None:
        """The first reply that is wrong ends it."""
        began, spent = time.monotonic(), self.spent()
        running: set[Future[str]] = set()
        with ThreadPoolExecutor(AT_ONCE) as clients:
            while (elapsed := time.monotonic() - began) < seconds:
                if self.spent() - spent > CORES * elapsed:
                    time.sleep(0.05)
                    continue
                for act in self.chance.choices(
                    list(WEIGHTS), list(WEIGHTS.values()), k=AT_ONCE - len(running)
                ):
                    running.add(clients.submit(self.perform, act, self.chance.getrandbits(64)))
                ended, running = wait(running, return_when=FIRST_COMPLETED)
                self.done.update(each.result() for each in ended)
            self.done.update(each.result() for each in running)

    def spent(self) -> float:
        return seconds_of_cpu(os.getpid()) + seconds_of_cpu(self.scene.pid)
