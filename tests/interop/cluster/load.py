"""Clients that keep writing through any node, and remember what was acknowledged."""

import itertools
import random
import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event
from typing import Any

import httpx2

from host_process import eventually
from nodes import Node
from outside import STEPS, Outside


class Load:
    def __init__(self, nodes: list[Node], outside: Outside) -> None:
        self.nodes, self.outside, self.name = nodes, outside, f"load{uuid.uuid4().hex[:8]}"
        # As a load balancer would know them.
        self.reachable = list(nodes)
        self.acknowledged: defaultdict[str, list[Any]] = defaultdict(list)
        self.stopping = Event()

    def attempt(self, method: str, path: str, body: Any, key: str = "") -> httpx2.Response | None:
        """`None` where the outcome is unknown, or the node has refused for now."""
        with suppress(httpx2.TransportError):
            reply = random.choice(self.reachable).send(method, path, body, key=key)
            assert reply.status_code in (200, 201, 202, 204, 422, 500, 503), reply.text
            return reply if reply.is_success else None
        return None

    def document(self, name: str) -> str | None:
        opened = {"accounts": [name], "points": 7}
        return name if self.attempt("POST", "services/ledger/methods/open", opened) else None

    def file(self, name: str) -> str | None:
        return name if self.attempt("PUT", f"files/{name}", name.encode()) else None

    def token(self, name: str) -> str | None:
        reply = self.attempt("POST", "tokens", {"role": "viewer", "name": name})
        return reply.json()["token"] if reply else None

    def event(self, name: str) -> str | None:
        steps = {"steps": [{"publish": [self.name, name, None]}]}
        return name if self.attempt("POST", "services/ledger/methods/write", steps) else None

    def run(self, name: str) -> tuple[str, str]:
        """It is repeated under one key until it is answered."""
        new = {"agent": "clerk", "message": {"text": f"book {name}"}}
        return name, eventually(lambda: self.attempt("POST", "threads", new, key=name)).json()["id"]

    def keep_at(self, act: Callable[[str], Any], pause: float) -> None:
        for number in itertools.count():
            if self.stopping.wait(pause):
                return
            if done := act(f"{self.name}.{act.__name__}{number}"):
                self.acknowledged[act.__name__].append(done)

    def until_flowing(self) -> None:
        """Waits for more of each kind, and for more slots."""

        def counts() -> list[int]:
            kinds = ("document", "file", "token", "event", "run")
            return [len(self.acknowledged[kind]) for kind in kinds] + [len(self.slots())]

        before = counts()
        eventually(lambda: all(now > then + 1 for now, then in zip(counts(), before, strict=True)))

    def slots(self) -> Counter[str]:
        return self.outside.count(f"{self.name}.slot")

    @contextmanager
    def running(self) -> Iterator["Load"]:
        node, entry = self.nodes[0], {"entry": f"{self.name}.slot ${{payload}}"}
        each_second = {"cron": "* * * * * *", "tool": "books_add", "arguments": entry}
        node.ask("PUT", f"triggers/{self.name}-slot", each_second)
        at_event = {"event": f"ledger:{self.name}", "agent": "clerk", "message": "Note it."}
        node.ask("PUT", f"triggers/{self.name}-event", at_event)
        acts = {self.document: 0.1, self.file: 0.2, self.token: 0.7, self.event: 1, self.run: 0.7}
        with ThreadPoolExecutor(len(acts)) as pool:
            clients = [pool.submit(self.keep_at, act, pause) for act, pause in acts.items()]
            try:
                self.until_flowing()
                yield self
                self.reachable = list(self.nodes)
                self.until_flowing()
            finally:
                self.stopping.set()
                for client in clients:
                    client.result()
        node.ask("DELETE", f"triggers/{self.name}-slot")
        self.check()
        print({kind: len(all_) for kind, all_ in self.acknowledged.items()}, len(self.slots()))

    def check(self) -> None:
        done = self.acknowledged
        for node in self.nodes:
            for start in range(0, len(done["document"]), 200):
                some = done["document"][start : start + 200]
                assert node.ledger("audit", accounts=some) == dict.fromkeys(some, 7)
            assert all(node.send("GET", "tools", token=it).is_success for it in done["token"])
        for name in done["file"]:
            assert random.choice(self.nodes).send("GET", f"files/{name}").text == name
        for name, thread in done["run"]:
            self.check_run(name, thread)
        assert set(self.slots().values()) == {1}
        self.check_events()

    def check_run(self, name: str, thread: str) -> None:
        node = random.choice(self.nodes)
        eventually(lambda: node.ask("GET", f"threads/{thread}")["run"]["status"] != "running")
        events = node.ask("GET", f"threads/{thread}/export")["events"]
        assert events[-1]["run"]["status"] == "completed", events[-1]
        assert [event["id"] for event in events] == list(range(1, len(events) + 1))
        messages = [event["message"] for event in events if event["type"] == "message"]
        results = [part for it in messages if it["role"] == "tool" for part in it["parts"]]
        assert len(results) == STEPS
        # A call that was cut off is reported as unknown, and is not repeated.
        for step, result in enumerate(results, 1):
            effects = self.outside.entries.count(f"{name}-{step}")
            assert (result["status"], effects) in [("ok", 1), ("unknown", 0), ("unknown", 1)]

    def check_events(self) -> None:
        node, known = self.nodes[1], {}

        def fired() -> Counter[str]:
            for thread in node.pages("threads", "threads"):
                if thread["title"].startswith(f"{self.name}-event") and thread["id"] not in known:
                    said = str(node.ask("GET", f"threads/{thread['id']}/messages"))
                    known[thread["id"]] = re.findall(rf"{self.name}\.event\d+", said)[0]
            return Counter(known.values())

        eventually(lambda: set(fired()) >= set(self.acknowledged["event"]))
        assert set(fired().values()) == {1}
