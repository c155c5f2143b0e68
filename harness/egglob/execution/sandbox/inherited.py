"""Undo what a worker or a compiler inherits from the judge's shell: its ulimits, above all."""

from __future__ import annotations

import os
import resource
import sys
from resource import RLIM_INFINITY

STACK_BYTES = 8 * 2**20
OPEN_FILES = 256

_AMPLE_THREADS = 1024  # nearly every account has some limit on them
_REFUSED = "allocation was refused|annot allocate memory|memory exhausted|out of memory"
# No system call that these govern is allowed, or the kernel ignores them.
_IDLE_LIMITS = ("MEMLOCK", "MSGQUEUE", "NICE", "RSS", "RTPRIO", "RTTIME")


def set_limits(address_space: int, file_size: int) -> dict[str, str]:
    """Returns each limit that falls short, under a pattern for the failures that it could cause."""
    os.umask(0o022)
    _set("CORE", 0, "-c")
    for name in _IDLE_LIMITS:
        _set(name, 0 if name in ("NICE", "RTPRIO") else RLIM_INFINITY, "")
    _set("SIGPENDING", RLIM_INFINITY, "-i")
    threads = _set("NPROC", RLIM_INFINITY, "-u")
    has_few_threads = resource.getrlimit(resource.RLIMIT_NPROC)[0] < _AMPLE_THREADS
    shortfalls = {
        _REFUSED: _set("AS", address_space, "-v"),
        f"{_REFUSED}|map zero-fill": _set("DATA", address_space, "-d"),
        "SIGXCPU|SIGKILL|CPU time limit|Killed": _set("CPU", RLIM_INFINITY, "-t"),
        "Too many open files": _set("NOFILE", OPEN_FILES, "-n"),
        "SIGXFSZ|File too large|File size limit": _set("FSIZE", file_size, "-f"),
        "temporarily unavailable|can't start new thread": threads if has_few_threads else "",
        **_set_stack(),
    }
    return {symptom: cause for symptom, cause in shortfalls.items() if cause}


def stack_launcher() -> list[str]:
    """What goes before a command, so that it has the usual stack from its very start.

    libc and Python 3.14 each size their use of the stack by the limit that they start under.
    """
    usual = resource.getrlimit(resource.RLIMIT_STACK)[0] == STACK_BYTES
    return [] if usual else [sys.executable, "-I", "-S", __file__]


def _set(name: str, value: int, option: str) -> str:
    """Set it as near to `value` as we may, and say so if that falls short."""
    if (kind := getattr(resource, f"RLIMIT_{name}", None)) is None:
        return ""
    try:
        resource.setrlimit(kind, (value, value))
        return ""
    except (OSError, ValueError):  # only root can raise a hard limit
        _, hard = resource.getrlimit(kind)
    if sys.platform != "linux":  # macOS refuses some limits; the watchdog stands in
        return ""
    resource.setrlimit(kind, (hard, hard))
    due = "unlimited" if value == RLIM_INFINITY else f"{value:,}"
    return f"the judge's own `ulimit -H {option}` holds it to {hard:,}, not {due}; raise that"


def _set_stack() -> dict[str, str]:
    """Many a template raises this limit. The caps on memory still hold, so it may."""
    try:
        resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, RLIM_INFINITY))
        return {}
    except (OSError, ValueError):
        _, hard = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (min(STACK_BYTES, hard), hard))
    cause = f"the judge's own `ulimit -H -s` holds the stack to {hard:,}; make that unlimited"
    refusal = "raise maximum limit|exceeds maximum limit"
    return {f"{refusal}|SIGSEGV" if hard < STACK_BYTES else refusal: cause}


if __name__ == "__main__":
    _set_stack()
    os.execv(sys.argv[1], sys.argv[1:])
