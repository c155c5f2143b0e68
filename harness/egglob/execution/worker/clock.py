"""Time a worker from outside.

The judge itself reads the CPU time, and the main thread's waits for a core. The worker stamps the
call, and reports its other threads' waits and whether it blocked. None of that can take the charge
below the CPU time, so a forgery could at most hide a sleep, which gains an entry nothing.
"""

import contextlib
import os
import time
import weakref
from typing import NamedTuple

from egglob.model import Timing


class Reading(NamedTuple):
    """A worker's CPU time and waits for a core so far, and the time now."""

    cpu_ns: int
    queued_ns: int
    now_ns: int  # by CLOCK_MONOTONIC, like the worker's stamps

    def since(self, start: "Reading") -> Timing:
        return Timing(
            cpu_ns=max(0, self.cpu_ns - start.cpu_ns),
            wall_ns=self.now_ns - start.now_ns,
            queued_ns=self.queued_ns - start.queued_ns,
        )


def time_call(
    before: Reading, after: Reading, started_ns: int, ended_ns: int, has_blocked: bool
) -> Timing:
    """The timing of a call that the worker stamped, between two readings by the judge."""
    if not before.now_ns <= started_ns <= ended_ns <= after.now_ns:
        return after.since(before)
    # Waking the worker takes a wait for a core too, and that one lies before the first stamp.
    queued_ns = max(0, after.queued_ns - before.queued_ns - (started_ns - before.now_ns))
    cpu_ns, wall_ns = max(0, after.cpu_ns - before.cpu_ns), ended_ns - started_ns
    if not has_blocked:  # so it did not sleep, and a hypervisor took any other time
        queued_ns = max(queued_ns, wall_ns - cpu_ns)
    return Timing(cpu_ns, wall_ns, min(queued_ns, wall_ns))


class ProcessClock:
    """Reads a process's CPU time, and how long its main thread has waited for a core."""

    def __init__(self, pid: int) -> None:
        self._schedstat = ProcFile(pid, "schedstat")
        self._cpu_clock = ~pid << 3 | 2  # the id that clock_getcpuclockid() gives
        self._cpu_ns, self._queued_ns = time.clock_gettime_ns(self._cpu_clock), 0

    def read(self) -> Reading:
        """Read the counters. Once the process is gone, they stay as they were last read."""
        if fields := self._schedstat.read().split():
            self._queued_ns = int(fields[1])
        try:  # noqa: SIM105 - suppress() would cost as much as the reading
            self._cpu_ns = time.clock_gettime_ns(self._cpu_clock)
        except OSError:
            pass
        return Reading(self._cpu_ns, self._queued_ns, time.monotonic_ns())


class ProcFile:
    """A file of /proc/PID, kept open since every call reads it. Empty if it can't be read."""

    def __init__(self, pid: int, name: str) -> None:
        self._descriptor = -1
        with contextlib.suppress(FileNotFoundError, PermissionError, ProcessLookupError):
            self._descriptor = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
            weakref.finalize(self, os.close, self._descriptor)

    def read(self) -> bytes:
        try:
            return os.pread(self._descriptor, 16384, 0)
        except OSError:
            return b""
