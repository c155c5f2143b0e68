"""Watch a running worker from a thread: drain its log, and end it if it passes a limit."""

import contextlib
import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil

from egglob.execution.log import Log
from egglob.execution.resources import end_group
from egglob.execution.sandbox.scratch import SCRATCH_BYTES, SCRATCH_FILES, over_cap
from egglob.execution.worker.clock import ProcessClock, ProcFile, Reading
from egglob.figures import figure
from egglob.model import MEGABYTE, Cause, Finding, Timing, Verdict

MAX_THREADS = 64
_TICK_S = 0.01
_QUICK_NS = 1_000_000  # too short a call to fill the scratch folder by writing
_GRACE_TICKS = 100
_NOT_RUNNING = (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
_PEAK_AND_THREADS = re.compile(rb"(?s)\nVmHWM:\s*(\d+).*\nThreads:\s*(\d+)")


class Limits(NamedTuple):
    """The time and memory that a step may take."""

    seconds: float
    memory_mb: float
    spent_ns: int = 0  # of those seconds, before this step

    @property
    def timeout(self) -> Finding:
        reason = f"did not finish within {figure(self.seconds)} s"
        return Finding(Verdict.TIMEOUT, reason, cause=Cause.TIME_LIMIT)


class Watchdog:
    """A thread that checks a worker's limits every tick while a step runs."""

    def __init__(
        self,
        log: Log,
        scratch: Path,
        judges_files: Sequence[os.stat_result],
        stop: threading.Event,
    ) -> None:
        """`judges_files` have no names, and don't count toward the scratch folder's cap."""
        self._log, self._scratch, self._judges_files, self._stop = log, scratch, judges_files, stop
        self._step: tuple[Reading, int, Limits] | None = None
        self._lock = threading.Lock()
        self._closed, self._steps, self._has_work = False, 0, threading.Event()
        self._grace_ticks, self._scratch_due = _GRACE_TICKS, 0.0
        self.base_growth: Callable[[], int] = lambda: 0  # asked only if needed, as it is slow
        self._runnable_ns = self._checked_ns = 0  # of this step's wall time
        self._scratch_bytes, self._scratch_files = SCRATCH_BYTES, SCRATCH_FILES
        self.breach: Finding | None = None  # the limit for which the worker was killed
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def follow(self, pid: int) -> ProcessClock:
        """Watch this process from the next step on. Returns its clock."""
        self._process, self._clock = psutil.Process(pid), ProcessClock(pid)
        self._status, self._tasks = ProcFile(pid, "status"), f"/proc/{pid}/task"
        self._last_counts, self._threads = (0, 0), 0  # when its status was last read
        self.peak_memory = self.base_memory = 0  # the base is the worker's, not the entry's
        return self._clock

    def allow_in_scratch(self, size: int, files: int) -> None:
        """Raise the caps on the scratch folder by what the judge has put there."""
        self._scratch_bytes, self._scratch_files = SCRATCH_BYTES + size, SCRATCH_FILES + files

    def begin(self, limits: Limits, start: Reading) -> None:
        """Enforce `limits` on a step that has just begun, some time after the reading `start`."""
        self._grace_ticks, self._runnable_ns, self._checked_ns = _GRACE_TICKS, 0, 0
        self._step = (start, time.monotonic_ns(), limits)
        self._steps += 1
        if not self._has_work.is_set():
            self._has_work.set()

    def end(self) -> None:
        with self._lock:
            self._step = None

    def inspect(self, spent: Timing, limits: Limits, page_faults: int = 0) -> Finding | None:
        """The finding for a limit that the worker has passed, or None.

        `page_faults` is the worker's count of them, if known.
        """
        # Reading the status costs as much as a quick call, so wait for a new page or thread.
        counts = (page_faults, self._task_links())
        if not all(counts) or counts != self._last_counts:
            self._last_counts, self._threads = counts, self._read_status()
        excess = self.peak_memory - self.base_memory - limits.memory_mb * MEGABYTE
        if excess > 0 and excess > self.base_growth():
            return Finding(
                Verdict.MEMORY,
                f"used more than {figure(limits.memory_mb)} MB",
                cause=Cause.MEMORY_LIMIT,
            )
        if limits.spent_ns + spent.charged_ns > limits.seconds * 1e9:
            return limits.timeout
        if self._threads > MAX_THREADS:
            return Finding(
                Verdict.CRASH, f"ran more than {MAX_THREADS} threads", cause=Cause.THREAD_LIMIT
            )
        if self._scratch_overflows(spent):
            cap = f"{SCRATCH_BYTES // MEGABYTE} MB or {SCRATCH_FILES:,} files"
            return Finding(
                Verdict.CRASH, f"filled its scratch folder past {cap}", cause=Cause.SCRATCH_LIMIT
            )
        return None

    def close(self) -> None:
        self._closed = True
        self._has_work.set()
        self._log.wake()
        self._thread.join()

    def _watch(self) -> None:
        due, steps_seen = 0.0, 0
        while not self._closed:
            self._log.drain(_TICK_S)
            if time.monotonic() >= due:
                due = time.monotonic() + _TICK_S
                with self._lock, contextlib.suppress(psutil.Error):
                    if self._step and not self.breach:
                        self._enforce(*self._step)
                if steps_seen == self._steps:  # other entries are playing, so sleep until needed
                    self._has_work.clear()
                    if not (self._step or self._closed):
                        self._has_work.wait()
                steps_seen = self._steps

    def _enforce(self, start: Reading, begun_ns: int, limits: Limits) -> None:
        """Kill the worker if it has passed a limit, or if the judge is stopping."""
        spent = self._clock.read().since(start._replace(now_ns=begun_ns))
        # Some waits are known only when the call ends. Until then, estimate them by sampling.
        if self._has_a_runnable_thread():
            self._runnable_ns += spent.wall_ns - self._checked_ns
        self._checked_ns = spent.wall_ns
        spent = replace(spent, queued_ns=max(spent.queued_ns, self._runnable_ns - spent.cpu_ns))
        breach = self.inspect(spent, limits)
        if not breach and spent.wall_ns > (20 * limits.seconds + 60) * 1e9:
            breach = Finding(
                Verdict.JUDGE_ERROR,
                "the machine was too busy to give it a core",
                cause=Cause.MACHINE,
            )
        if self._stop.is_set():
            breach = Finding(Verdict.JUDGE_ERROR, "the judge is stopping")
        if not breach:
            return
        # If the judge was paused, the worker may have finished in time. The grace is limited,
        # since a worker could freeze in a way that wait() never reports.
        if breach.verdict is Verdict.TIMEOUT and self._process.status() in _NOT_RUNNING:
            self._grace_ticks -= 1
            if self._grace_ticks > 0:
                return
        self.breach = breach
        end_group(self._process.pid)
        self._process.kill()  # unconfined, it may be in another group

    def _has_a_runnable_thread(self) -> bool:
        with contextlib.suppress(OSError):
            threads = Path(self._tasks).iterdir()
            states = ((thread / "stat").read_bytes().rpartition(b") ")[2][:1] for thread in threads)
            return b"R" in states
        return False

    def _task_links(self) -> int:
        """The link count of /proc/PID/task, which changes with the number of threads; or 0."""
        try:
            return os.stat(self._tasks).st_nlink  # noqa: PTH116 - for speed
        except OSError:
            return 0

    def _read_status(self) -> int:
        """Update the peak of resident memory, and return the number of threads."""
        resident = threads = 0
        # The kernel's own peak, which psutil lacks, catches a spike between two samples.
        if found := _PEAK_AND_THREADS.search(self._status.read()):
            resident, threads = int(found[1]) * 1024, int(found[2])
        else:  # it has just died, or this kernel keeps no peak
            with contextlib.suppress(psutil.Error):
                resident, threads = self._process.memory_info().rss, self._process.num_threads()
        self.peak_memory = max(self.peak_memory, resident)
        return threads

    def _scratch_overflows(self, spent: Timing) -> bool:
        """Whether the scratch folder is over its cap. Quick calls are checked once a tick."""
        if spent.wall_ns < _QUICK_NS and time.monotonic() < self._scratch_due:
            return False
        self._scratch_due = time.monotonic() + _TICK_S
        most_bytes = self._scratch_bytes - self._unlinked_bytes()
        return over_cap(self._scratch, most_bytes, self._scratch_files)

    def _unlinked_bytes(self) -> int:
        """The size of the files that the worker has deleted but still holds open."""
        sizes = {}
        with contextlib.suppress(OSError), os.scandir(f"/proc/{self._process.pid}/fd") as links:
            for status in (link.stat() for link in links):
                is_judges = any(os.path.samestat(status, file) for file in self._judges_files)
                if status.st_nlink == 0 and not is_judges:
                    sizes[status.st_ino] = status.st_size
        return sum(sizes.values())
