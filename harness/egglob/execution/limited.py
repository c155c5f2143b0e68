"""Do some of the judge's own work in a child process, which can be ended at any moment."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import NoReturn, TypeVar

from egglob.errors import JudgeError
from egglob.execution.context import StoppedError

T = TypeVar("T")

_POLL_S = 0.1
_GRACE_S = 60  # of real time, for a busy machine


def within_cpu_limit(work: Callable[[], T], limit_s: float, stop: threading.Event) -> T:
    """Return `work()`, run in a child. Raises TimeoutError after `limit_s` of CPU time."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    with receiver:
        with sender:
            if not (child := os.fork()):
                _run_child(work, limit_s, sender)
        try:
            while not receiver.poll(_POLL_S):
                if stop.is_set():
                    raise StoppedError
            result: T = receiver.recv()
            return result
        except (EOFError, OSError):
            pass
        finally:
            os.kill(child, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGPROF:
        raise TimeoutError
    raise JudgeError(f"a process of the judge's ended with status {status}")


def _run_child(work: Callable[[], object], limit_s: float, sender: Connection) -> NoReturn:
    try:
        # It must hold none of the judge's locks and sockets, and wait for none of its threads.
        os.closerange(3, sender.fileno())
        os.closerange(sender.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        logging.disable()
        for number in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(number, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, limit_s)
        signal.setitimer(signal.ITIMER_REAL, 2 * limit_s + _GRACE_S)
        sender.send(work())
    finally:
        os._exit(1)
