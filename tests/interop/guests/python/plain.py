"""The world `plain-with-system`, for componentize-py."""

import os
import sys
from pathlib import Path

import wit_world
from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.orders import Bill, Item, Refusal_Duplicate, Refusal_Empty, Size
from wit_world.imports import store

calls = 0


class Orders(exports.Orders):
    def total(self, items: list[Item]) -> Bill:
        if not items:
            raise Err(Refusal_Empty())
        bill = Bill(names=[], total_cents=0)
        for item in items:
            if item.name in bill.names:
                raise Err(Refusal_Duplicate(item.name))
            bill.names.append(item.name)
            bill.total_cents += item.unit_cents * (1 if item.quantity is None else item.quantity)
        return bill

    def find(self, items: list[Item], size: Size) -> Item | None:
        return next((item for item in items if item.size == size), None)


class WitWorld(wit_world.WitWorld):
    def reverse(self, data: bytes) -> bytes:
        return data[::-1]

    def announce(self, news: str) -> None:
        print(f"out: {news}", flush=True)
        print(f"err: {news}", file=sys.stderr, flush=True)

    def visits(self) -> int:
        global calls
        calls += 1
        return calls

    def crash(self) -> None:
        raise RuntimeError("nothing catches this")

    def setting(self, key: str) -> str | None:
        return store.get(key)

    def variable(self, name: str) -> str | None:
        return os.environ.get(name)

    def read_file(self, path: str) -> str:
        try:
            return Path(path).read_text(encoding="utf-8")
        except OSError as error:
            raise Err(str(error)) from error
