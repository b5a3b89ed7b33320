"""Gives one method two faces: it blocks under `Tenon`, and is awaited under `AsyncTenon`."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, cast, final, overload

from typing_extensions import TypeVar

from ._link import Link


@final
class Sync:
    """Marks the handles of `Tenon`. It is the default: `Thread` is `Thread[Sync]`."""


@final
class Async:
    """Marks the handles of `AsyncTenon`, as in `Thread[Async]`."""


Mode = TypeVar("Mode", default=Sync)
P = ParamSpec("P")
T = TypeVar("T")
Blocking_co = TypeVar("Blocking_co", covariant=True)
Awaited_co = TypeVar("Awaited_co", covariant=True)


class Handle(Generic[Mode]):
    """Stands for what is at a path of the host. Making one sends no request."""

    def __init__(self, link: Link, path: str) -> None:
        self._link, self._path = link, path

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._link.url}{self._path}>"


class Method(Protocol[P, Blocking_co, Awaited_co]):
    @overload
    def __get__(self, handle: Handle[Sync], owner: type) -> Callable[P, Blocking_co]: ...
    @overload
    def __get__(self, handle: Handle[Async], owner: type) -> Callable[P, Awaited_co]: ...


def operation(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Method[P, T, Coroutine[Any, Any, T]]:
    @wraps(method)
    def in_mode(handle: Handle[Any], /, *args: P.args, **kwargs: P.kwargs) -> object:
        return handle._link.io.run(method(handle, *args, **kwargs))

    return cast("Method[P, Any, Any]", in_mode)


def iteration(
    method: Callable[Concatenate[Any, P], AsyncGenerator[T, None]],
) -> Method[P, Generator[T, None, None], AsyncGenerator[T, None]]:
    @wraps(method)
    def in_mode(handle: Handle[Any], /, *args: P.args, **kwargs: P.kwargs) -> object:
        return handle._link.io.iterate(method(handle, *args, **kwargs))

    return cast("Method[P, Any, Any]", in_mode)
