"""The judge's handle on a worker for programs, which has a new process ready for each puzzle."""

import contextlib
import math
import os
from collections.abc import Sequence
from typing import NamedTuple

import psutil

from egglob.execution.resources import memory_file
from egglob.execution.sandbox.scratch import empty
from egglob.execution.worker import forks, fresh
from egglob.execution.worker.handle import KILLED, Outcome, Worker, WorkerSpec, copy_data_files
from egglob.execution.worker.protocol import Step
from egglob.execution.worker.watchdog import Limits
from egglob.model import MEGABYTE, Cause, Finding, Timing, Verdict

OUTPUT_BYTES = 16 * MEGABYTE

_TOO_LONG = Finding(
    Verdict.BAD_OUTPUT,
    f"printed more than {OUTPUT_BYTES // MEGABYTE} MB",
    cause=Cause.OUTPUT_LIMIT,
)


class Report(NamedTuple):
    """What forks.py says of a process that has stopped or ended."""

    status: int
    wall_ns: int  # of this step; the rest are of its whole life
    cpu_ns: int
    queued_ns: int
    peak_memory: int


class ProgramWorker(Worker):
    """Step.LOAD forks a process, which stops before any of the entry's code. Step.CALL runs it."""

    _module = fresh.__name__

    def __init__(self, spec: WorkerSpec, cleanup: contextlib.ExitStack) -> None:
        self._stdin, self._stdout = (cleanup.enter_context(memory_file()) for _ in range(2))
        (its_orders, self._orders), (self._reports, its_reports) = os.pipe(), os.pipe()
        cleanup.callback(os.close, self._orders)
        cleanup.callback(os.close, self._reports)
        self._streams = (its_orders, its_reports, self._stdin, self._stdout)
        self._ready: Report | None = None
        try:
            super().__init__(spec, cleanup)
        finally:
            os.close(its_orders)
            os.close(its_reports)

    def load(self) -> Outcome:
        return self._make_ready()

    def run_program(self, given: bytes) -> tuple[Outcome, bytes]:
        """Run the entry afresh with this on its standard input. Also returns what it printed."""
        if not self._ready:
            empty(self._scratch)
            if (loaded := self._make_ready()).failure:
                return loaded._replace(timing=Timing()), b""
        os.ftruncate(self._stdin, 0)
        os.pwrite(self._stdin, given, 0)
        # Until preload/program.c has run: before that, only tables too large to map can end it.
        self._control.out_of_memory = self.native and bool(self._spec.preload)
        with self._profiling():
            outcome = self.run(Step.CALL, (), 0)
        size = os.fstat(self._stdout).st_size
        is_judged = not outcome.failure or outcome.failure.verdict is not Verdict.JUDGE_ERROR
        if size > OUTPUT_BYTES and is_judged:
            return outcome._replace(failure=_TOO_LONG), b""
        return outcome, b"" if outcome.failure else os.pread(self._stdout, size, 0)

    def _make_ready(self) -> Outcome:
        """Start a process. It has no cache of Numba's, which could carry something of a puzzle."""
        self._watchdog.allow_in_scratch(*copy_data_files(self._spec.build, self._scratch))
        # All of the file, since a program could leave a note beyond the control block.
        os.pwrite(self._descriptor, bytes(os.fstat(self._descriptor).st_size), 0)
        rules = self._spec.rules
        return self._run(Step.LOAD, Limits(rules.load_limit_s, rules.memory_mb))

    def _run(self, step: int, limits: Limits, arguments: Sequence[int] = ()) -> Outcome:
        if step == Step.START:
            return Outcome(Timing())
        if self._spec.context.diagnostics.debugger:
            limits = limits._replace(seconds=math.inf)
        ready, self._ready = self._ready, None
        if (report := self._await_report(limits, is_new=ready is None)) is None:
            return KILLED._replace(log=self._log.take())
        watchdog, log = self._watchdog, self._log.take()
        watchdog.peak_memory = max(watchdog.peak_memory, report.peak_memory)
        if ready is None:
            if not os.WIFSTOPPED(report.status):
                return self._failed(report.status, Timing(), log, limits)
            self._ready, watchdog.base_memory = report, report.peak_memory
            self._take_shortfalls()
            return Outcome(Timing(report.cpu_ns), log=log)
        timing = self._timing_between(ready, report)
        watchdog.breach = watchdog.breach or watchdog.inspect(timing, limits)
        if report.status or watchdog.breach:
            return self._failed(report.status, timing, log, limits)
        return Outcome(timing, log=log)

    def _await_report(self, limits: Limits, is_new: bool) -> Report | None:
        """Order a fork or a run, and watch over it. Gives None if the worker itself is gone."""
        try:
            start = None if is_new else self._clock.read()
            os.write(self._orders, b"+")
            if is_new:
                [self._pid] = forks.PID.unpack(self._read(forks.PID.size))
                with contextlib.suppress(psutil.NoSuchProcess, OSError):  # it has failed already
                    self._clock = self._watchdog.follow(self._pid)
            self._watchdog.begin(limits, start or self._clock.read())
            return Report(*forks.REPORT.unpack(self._read(forks.REPORT.size)))
        except (BrokenPipeError, EOFError):
            return None
        finally:
            self._watchdog.end()
            self._spec.context.check_stop()

    def _read(self, size: int) -> bytes:
        if len(message := os.read(self._reports, size)) < size:
            raise EOFError
        return message

    def _timing_between(self, ready: Report, ended: Report) -> Timing:
        cpu_ns, wall_ns = ended.cpu_ns - ready.cpu_ns, max(0, ended.wall_ns)
        queued_ns = ended.queued_ns - ready.queued_ns + max(0, self._control.thread_waits_ns)
        return Timing(cpu_ns, wall_ns, min(queued_ns, wall_ns))

    def _environment(self) -> dict[str, str]:
        # Standard output is the answer, and is buffered as in a contest.
        return {k: v for k, v in super()._environment().items() if k != "PYTHONUNBUFFERED"}
