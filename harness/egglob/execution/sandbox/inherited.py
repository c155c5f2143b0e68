"""Undo what a worker or a compiler inherits from the judge's shell: its ulimits, above all."""

from __future__ import annotations

import os
import resource
import sys
from resource import RLIM_INFINITY

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal as signal
else:
    import _signal as signal  # the same without enums, which would slow a worker's start by 1.3x

STACK_BYTES = 8 * 2**20
PROGRAM_STACK_BYTES = 256 * 2**20  # for its main thread, since other judges allow deep recursion
OPEN_FILES = 256
IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)

_AMPLE_THREADS = 1024  # nearly every account has some limit on them
# No system call that these govern is allowed, or the kernel ignores them.
_UNUSED_LIMITS = ("MEMLOCK", "MSGQUEUE", "NICE", "RSS", "RTPRIO", "RTTIME")


def set_limits(address_space: int, file_size: int) -> dict[str, str]:
    """Set the limits that the rules promise.

    Returns a message, by the limit's name, for each that this machine holds lower.
    """
    os.umask(0o022)
    _set_limit("CORE", 0, "-c")
    for name in _UNUSED_LIMITS:
        _set_limit(name, 0 if name in ("NICE", "RTPRIO") else RLIM_INFINITY, "")
    _set_limit("SIGPENDING", RLIM_INFINITY, "-i")
    threads = _set_limit("NPROC", RLIM_INFINITY, "-u")
    has_few_threads = resource.getrlimit(resource.RLIMIT_NPROC)[0] < _AMPLE_THREADS
    shortfalls = {
        "AS": _set_limit("AS", address_space, "-v"),
        "DATA": _set_limit("DATA", address_space, "-d"),
        "CPU": _set_limit("CPU", RLIM_INFINITY, "-t"),
        "NOFILE": _set_limit("NOFILE", OPEN_FILES, "-n"),
        "FSIZE": _set_limit("FSIZE", file_size, "-f"),
        "NPROC": threads if has_few_threads else "",
        **_set_stack(),
    }
    return {name: message for name, message in shortfalls.items() if message}


def reset_signals() -> None:
    """Unblock and restore the signals that the judge's shell may have blocked or ignored."""
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    for number in range(1, signal.SIGSYS + 1):
        if signal.getsignal(number) == signal.SIG_IGN and number not in IGNORED_BY_PYTHON:
            signal.signal(number, signal.SIG_DFL)


def deepen_stack() -> None:
    """Give this process a program's stack, as preload/program.c does for a native one."""
    _, hard = resource.getrlimit(resource.RLIMIT_STACK)
    soft = PROGRAM_STACK_BYTES if hard == RLIM_INFINITY else min(PROGRAM_STACK_BYTES, hard)
    resource.setrlimit(resource.RLIMIT_STACK, (soft, hard))


def stack_launcher() -> list[str]:
    """A prefix that starts a command with the usual stack limit; empty if we already have it.

    libc and Python 3.14 each size their use of the stack by the limit that they start under.
    """
    usual = resource.getrlimit(resource.RLIMIT_STACK)[0] == STACK_BYTES
    return [] if usual else [sys.executable, "-I", "-S", __file__]


def _set_limit(name: str, value: int, option: str) -> str:
    """Set a limit as near to `value` as we may. Returns a message if that falls short."""
    kind = getattr(resource, f"RLIMIT_{name}")
    try:
        resource.setrlimit(kind, (value, value))
        return ""
    except (OSError, ValueError):  # only root can raise a hard limit
        _, hard = resource.getrlimit(kind)
    resource.setrlimit(kind, (hard, hard))
    wanted = "unlimited" if value == RLIM_INFINITY else f"{value:,}"
    return f"the judge's own `ulimit -H {option}` holds it to {hard:,}, not {wanted}; raise that"


def _set_stack() -> dict[str, str]:
    """Set the stack's soft limit. An entry may raise it, since the caps on memory still hold."""
    try:
        resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, RLIM_INFINITY))
        return {}
    except (OSError, ValueError):
        _, hard = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (min(STACK_BYTES, hard), hard))
    cause = f"the judge's own `ulimit -H -s` holds the stack to {hard:,}; make that unlimited"
    return {"STACK" if hard < STACK_BYTES else "STACK_GROWTH": cause}


if __name__ == "__main__":
    _set_stack()
    os.execv(sys.argv[1], sys.argv[1:])
