"""Data goes to standard output; everything else goes to standard error."""

import io
import logging
import sys

from egglob.output.escaping import inert

FAULT_FOUND, BAD_INPUT, JUDGE_FAILED = 1, 2, 3


def show(text: str) -> None:
    print(inert(text).removesuffix("\n"), flush=True)


def say(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


def set_up() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    log = logging.getLogger("egglob")
    log.setLevel(logging.INFO)
    log.handlers = [_Notes()]


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())
