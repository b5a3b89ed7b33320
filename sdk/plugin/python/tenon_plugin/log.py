"""Lines that the host captures with the call. Outside a call they go to standard error."""

import logging
import sys

from . import _host

_LEVELS = {
    logging.CRITICAL: "CRITICAL",
    logging.ERROR: "ERROR",
    logging.WARNING: "WARN",
    logging.INFO: "INFO",
}


def debug(message: object) -> None:
    _write("DEBUG", "", message)


def info(message: object) -> None:
    _write("INFO", "", message)


def warning(message: object) -> None:
    _write("WARN", "", message)


def error(message: object) -> None:
    _write("ERROR", "", message)


def capture_standard_logging() -> None:
    """Sends the records of `logging` to the host, unless the plugin has set that module up."""
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[_Handler()])


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = next((name for least, name in _LEVELS.items() if record.levelno >= least), "DEBUG")
        _write(level, "" if record.name == "root" else record.name, self.format(record))


def _write(level: str, context: str, message: object) -> None:
    if _host.connected():
        host = _host.interface("logging")
        host.log(host.Level[level], context, _host.text(message))
    else:
        print(f"{level.lower()}: {message}", file=sys.stderr)
