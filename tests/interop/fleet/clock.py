"""A wall clock that a test can put forward, by libfaketime."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

EPOCH = datetime.fromtimestamp(0, UTC)


def milliseconds(time: datetime | str) -> int:
    time = datetime.fromisoformat(time) if isinstance(time, str) else time
    return (time - EPOCH) // timedelta(milliseconds=1)


class Clock:
    def __init__(self, file: Path) -> None:
        self.file, self.seconds_ahead = file, 0
        self.environment = {
            "LD_PRELOAD": os.environ["LIBFAKETIME"],
            "FAKETIME_TIMESTAMP_FILE": str(file),
            "FAKETIME_NO_CACHE": "1",
            # So that a jump times out no call and no connection.
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }
        self.advance()

    def now(self) -> datetime:
        return datetime.now(UTC) + timedelta(seconds=self.seconds_ahead)

    def advance(self, **span: float) -> None:
        self.seconds_ahead += round(timedelta(**span).total_seconds())
        draft = self.file.with_suffix(".draft")
        draft.write_text(f"{self.seconds_ahead:+}\n")
        draft.replace(self.file)

    def advance_to(self, hour: int) -> None:
        """To the next time at which that hour begins, in UTC."""
        now = self.now()
        wait = (now.replace(hour=hour, minute=0, second=0) - now) % timedelta(days=1)
        self.advance(seconds=wait.total_seconds())
