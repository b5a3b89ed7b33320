"""Tells the caller how far a long call has come."""

from . import _host


def report(done: float, total: float | None = None, message: str | None = None) -> None:
    """`done` must grow from one report to the next. A report that nobody waits for is dropped."""
    if _host.connected():
        _host.interface("progress").report(
            float(done),
            None if total is None else float(total),
            None if message is None else _host.text(message),
        )
