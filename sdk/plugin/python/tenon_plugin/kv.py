"""Durable key-value storage, private to this plugin in this workspace."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from . import _host, _json
from ._failure import ToolError


class Bucket:
    """A named set of keys, empty at first. A change is durable when its method returns."""

    def __init__(self, name: str = "default") -> None:
        _host.expect(str, "a bucket's name", name)
        self._name = name
        self._opened: Any = None

    @property
    def _handle(self) -> Any:
        # Opened late, so that a bucket may be a global, which is made at build time.
        if self._opened is None:
            self._opened = _ask(_host.interface("wasi_keyvalue_store").open, self._name)
        return self._opened

    def get(self, key: str) -> bytes | None:
        value: bytes | None = _ask(self._handle.get, _key(key))
        return value

    def set(self, key: str, value: bytes | str) -> None:
        _ask(self._handle.set, _key(key), _bytes(value))

    def get_json(self, key: str, default: Any = None) -> Any:
        value = self.get(key)
        try:
            return default if value is None else json.loads(value)
        except ValueError:
            raise ToolError(f"the value stored at `{key}` is not JSON") from None

    def set_json(self, key: str, value: object) -> None:
        self.set(key, _json.dumps(value))

    def delete(self, key: str) -> None:
        """Succeeds also when the key is absent."""
        _ask(self._handle.delete, _key(key))

    def __contains__(self, key: str) -> bool:
        return bool(_ask(self._handle.exists, _key(key)))

    def keys(self) -> list[str]:
        """Every key, in ascending order."""
        keys: list[str] = []
        cursor = None
        while True:
            page = _ask(self._handle.list_keys, cursor)
            keys += page.keys
            if (cursor := page.cursor) is None:
                return keys

    def increment(self, key: str, delta: int = 1) -> int:
        """Adds to a counter atomically and returns its new value. A missing key counts as zero."""
        _host.expect(int, "a delta", delta)
        if not 0 <= delta < 2**64:
            raise ValueError("a delta must be from 0 to 2**64 - 1")
        return int(_ask(_host.interface("atomics").increment, self._handle, _key(key), delta))

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The entries of those `keys` that exist."""
        entries = _ask(_host.interface("batch").get_many, self._handle, [*map(_key, keys)])
        return dict(filter(None, entries))

    def set_many(self, entries: Mapping[str, bytes | str]) -> None:
        """One transaction: all or nothing."""
        pairs = [(_key(key), _bytes(value)) for key, value in entries.items()]
        _ask(_host.interface("batch").set_many, self._handle, pairs)

    def delete_many(self, keys: Iterable[str]) -> None:
        _ask(_host.interface("batch").delete_many, self._handle, [*map(_key, keys)])


def _key(key: str) -> str:
    _host.expect(str, "a key", key)
    return key


def _bytes(value: bytes | str) -> bytes:
    if isinstance(value, str):
        return value.encode()
    _host.expect(bytes, "a value that is not a str", value)
    return value


def _ask(function: Any, *arguments: object) -> Any:
    try:
        return _host.attempt(function, *arguments)
    except _host.Refusal as refusal:
        known = {"NoSuchStore": "the host has no such bucket", "AccessDenied": "access is denied"}
        cause = known.get(refusal.case) or refusal.value.value
        raise ToolError(f"key-value storage failed: {cause}") from None
