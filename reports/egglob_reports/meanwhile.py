"""Work something out on another core."""

import contextlib
import os
import pickle
import signal
from collections.abc import Callable, Iterator
from typing import TypeVar

import psutil

from egglob.execution.cores import usable_cores

Result = TypeVar("Result")


@contextlib.contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start `work`, which must change nothing, in a fork. Gives a way to wait for its result."""
    is_alone = psutil.Process().num_threads() == 1  # a fork would have the others' locks
    can_wait = signal.getsignal(signal.SIGCHLD) is signal.SIG_DFL
    if not (is_alone and can_wait and len(usable_cores()) > 1):
        yield work
        return
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.close(reading)
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    received = os.fdopen(reading, "rb")

    def result() -> Result:
        try:
            return pickle.load(received)  # type: ignore[no-any-return]
        except (EOFError, pickle.UnpicklingError):  # it failed, so let that happen where it is seen
            return work()

    try:
        yield result
    finally:
        received.close()
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
