"""A worker as a game sees it: any number of calls for a puzzle, under one time limit."""

from dataclasses import replace

from egglob.execution.worker.handle import Outcome, Worker
from egglob.execution.worker.protocol import Step
from egglob.model import Finding, Timing, Verdict
from egglob.output.escaping import shorten

_NO_TIME = Timing()


class EntryFailedError(Exception):
    """Its worker is of no more use."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class TimedSolver:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self.native, self.memory, self.address = worker.native, worker.memory, worker.address
        self.is_touched = worker.is_touched
        self._spent, self._log, self._calls = _NO_TIME, "", 0

    def call(self, *arguments: int) -> int:
        called = self._worker.run(Step.CALL, arguments, self._spent.charged_ns)
        self._calls += 1
        self._count(called, called.timing)
        return called.result

    def prepare(self, *arguments: int, allowance_ns: int) -> None:
        """The entry's threads run in this step too, which is why any excess is charged."""
        prepared = self._worker.run(Step.PREPARE, arguments, self._spent.charged_ns - allowance_ns)
        self._count(prepared, Timing(cpu_ns=max(0, prepared.timing.cpu_ns - allowance_ns)))

    def end_puzzle(self) -> tuple[Timing, str, int]:
        """Its cost, its log and its calls. The next has the whole time limit again."""
        account = (self._spent, self._log, self._calls)
        self._spent, self._log, self._calls = _NO_TIME, "", 0
        return account

    def _count(self, outcome: Outcome, cost: Timing) -> None:
        self._spent = cost if self._spent is _NO_TIME else self._spent + cost
        if outcome.log:
            self._log = shorten(self._log + outcome.log, 2 * self._worker.log_bytes)
        if failure := outcome.failure:
            if self._calls > 1:
                shared = ", which a puzzle's calls share" * (failure.verdict is Verdict.TIMEOUT)
                failure = replace(
                    failure, detail=f"in call {self._calls}: {failure.detail}{shared}"
                )
            raise EntryFailedError(failure)
