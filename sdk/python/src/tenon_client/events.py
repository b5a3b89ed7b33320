"""What a thread's stream gives. Go by `type`, and pass over those that you do not know."""

from typing import Literal, TypedDict, final

from . import types


@final
class Delta(TypedDict):
    """A piece of a reply that is arriving. Either part may be empty."""

    type: Literal["delta"]
    text: str
    reasoning: str


@final
class Reset(TypedDict):
    """The deltas since the assistant's last message are void. All so far follows."""

    type: Literal["reset"]


Event = types.ThreadEvent | Delta | Reset
