"""Data goes to standard output; everything else goes to standard error."""

import io
import logging
import sys
from typing import TextIO

from egglob.output.escaping import inert

FAULT_FOUND, BAD_INPUT, JUDGE_FAILED = 1, 2, 3


def show(text: str) -> None:
    """Print data to standard output."""
    print(inert(text).removesuffix("\n"), flush=True)


def show_for_excel(text: str) -> None:
    """Print with a byte order mark, without which Excel misreads UTF-8."""
    sys.stdout.buffer.write(text.encode("utf-8-sig"))
    sys.stdout.flush()


def say(text: str) -> None:
    """Print a message to standard error."""
    print(f"{inert(text)}\n", end="", file=sys.stderr, flush=True)  # in one write


def set_up() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    logging.getLogger("egglob").setLevel(logging.INFO)
    log_to(sys.stderr)


def log_to(stream: TextIO) -> None:
    handler = logging.StreamHandler(stream)
    handler.setFormatter(_LogFormatter())
    logging.getLogger("egglob").handlers = [handler]


def skip_repeats() -> set[str]:
    """Log each message only once. Clear the returned set to let them be logged again."""
    logged: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        was_logged = record.getMessage() in logged
        logged.add(record.getMessage())
        return not was_logged

    for handler in logging.getLogger("egglob").handlers:
        handler.addFilter(is_new)
    return logged


class _LogFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return inert(("warning: " if record.levelno >= logging.WARNING else "") + record.message)
