"""Uses every part of the Python SDK."""

import logging
import os
import random
import sys
from datetime import datetime
from typing import Annotated, Any, Literal

import humanize
from orders import Address, Bill, Item, Size
from tenon_plugin import (
    InvalidArguments,
    Media,
    Reply,
    config,
    http,
    kv,
    log,
    progress,
    tool,
    tools,
)

NOTES = kv.Bucket("notes")


@tool(read_only=True)
def order(
    items: list[Item],
    address: Address | None,
    copies: Annotated[int, "How many.", {"minimum": 1}] = 1,
    speed: Literal["slow", "fast"] | None = None,
    wrap: dict[str, Size] | bool = False,
) -> Bill:
    """Takes an order.

    Args:
        items: What was
            bought.

    Nothing is charged.
    """
    return Bill(items[0] if items else None, repr((items, address, copies, speed, wrap)))


@tool(name="fail", idempotent=True)
def go_wrong(how: str) -> int:
    """Fails in the way that is asked for."""
    if how == "invalid":
        raise InvalidArguments("that will not do")
    if how == "exit":
        sys.exit(3)
    if how == "key":
        NOTES.get(1)
    if how == "import":
        __import__("wave")
    return {"result": "no number"}[how]


@tool
def swatch() -> Reply[list[int]]:
    """Gives a value, a text and an image."""
    return Reply([255, 0], "red", Media("image/png", b"\x89PNG", name="red.png"))


@tool
def picture() -> Media:
    """Gives only an image."""
    return Media("image/png", b"\x89PNG")


@tool
def fetch(url: str, method: str = "GET", options: dict[str, Any] | None = None) -> dict[str, Any]:
    """Makes a request."""
    response = http.request(method, url, **options or {}).raise_for_status()
    return {"status": response.status, "headers": response.headers, "json": response.json()}


@tool
def authorize(url: str) -> list[str]:
    """Sends a secret."""
    key = config.require("API_KEY")
    return [key, http.get(url, headers={"Authorization": f"Bearer {key}"}).text]


@tool
def store() -> list[Any]:
    """Uses each operation of a bucket."""
    NOTES.set_many({"a": b"1", "b": "2", "c": "3", "d": "4"})
    NOTES.set_json("item", Item(2.5))
    NOTES.delete("c")
    NOTES.delete_many(["d"])
    found = repr([NOTES.get("a"), NOTES.get("c"), NOTES.get_many(["b", "c"])])
    stored = [NOTES.get_json("item"), "a" in NOTES, "c" in NOTES, NOTES.keys()]
    return [found, *stored, kv.Bucket().increment("calls", 2)]


@tool
def settings() -> list[Any]:
    """Reads settings."""
    loud = config.require("LOUD", bool)
    return [config.get("retries", int), loud, config.get("x"), config.all(), os.environ["LOUD"]]


@tool
def chatter() -> None:
    """Logs and reports progress."""
    print("printed")
    log.warning("warned")
    logging.getLogger("library").info("standard %s", "logging")
    progress.report(1, 2, "half")


@tool
def relay(name: str, arguments: dict[str, Any]) -> Any:
    """Calls another tool."""
    try:
        return tools.call(name, arguments)
    except tools.CallError as error:
        return error.code


@tool
def snapshot() -> list[Any]:
    """Uses what a snapshot could freeze or leave out."""
    from fractions import Fraction

    year = datetime.strptime("2001-02-03", "%Y-%m-%d").year
    lazy = [str(Fraction(2, 4)), year, b"\x80".decode("cp1252"), humanize.intcomma(1000)]
    return [random.random(), *lazy]
