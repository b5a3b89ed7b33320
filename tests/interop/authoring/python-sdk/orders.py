"""Types in a second module, with annotations that are strings."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import NotRequired, TypedDict


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


@dataclass
class Item:
    """One line of an order.

    Attributes:
        price: In euros.
    """

    price: float
    size: Size = Size.SMALL
    tags: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.price < 0:
            raise ValueError("a price cannot be negative")


class Address(TypedDict):
    city: str
    floor: NotRequired[int]


@dataclass
class Bill:
    first: Item | None
    received: str
