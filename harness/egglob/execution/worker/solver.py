"""A worker as a game sees it: any number of calls for a puzzle, under one time limit."""

from dataclasses import replace

from egglob.execution.failure import EntryFailedError
from egglob.execution.worker.handle import Outcome, Worker
from egglob.execution.worker.programs import ProgramWorker
from egglob.execution.worker.protocol import Step
from egglob.model import Cause, Phase, Timing
from egglob.output.escaping import shorten

_NO_TIME = Timing()


class TimedSolver:
    """Makes a game's calls on a worker, and adds up their time and output for each puzzle."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self.native, self.memory, self.address = worker.native, worker.memory, worker.address
        self.is_touched = worker.is_touched
        self._spent, self._log, self._calls = _NO_TIME, "", 0

    def call(self, *arguments: int) -> int:
        called = self._worker.run(Step.CALL, arguments, self._spent.charged_ns)
        self._calls += 1
        self._record(called, called.timing)
        return called.result

    def run_program(self, given: bytes) -> bytes:
        assert isinstance(self._worker, ProgramWorker)
        ran, printed = self._worker.run_program(given)
        self._calls += 1
        self._record(ran, ran.timing)
        return printed

    def prepare(self, *arguments: int, allowance_ns: int) -> None:
        """Run the adapter's preparation. The entry's threads run too, so any excess is charged."""
        allowance_ns = allowance_ns if self._worker.prepares_for_free else 0
        prepared = self._worker.run(Step.PREPARE, arguments, self._spent.charged_ns - allowance_ns)
        excess = Timing(cpu_ns=max(0, prepared.timing.cpu_ns - allowance_ns))
        self._record(prepared, excess if allowance_ns else prepared.timing)

    def end_puzzle(self) -> tuple[Timing, str, int]:
        """Return the puzzle's time, log and count of calls, and start the next puzzle's afresh."""
        account = (self._spent, self._log, self._calls)
        self._spent, self._log, self._calls = _NO_TIME, "", 0
        return account

    def _record(self, outcome: Outcome, cost: Timing) -> None:
        """Add a step's cost and log to the puzzle's. Raises EntryFailedError if it failed."""
        self._spent = cost if self._spent is _NO_TIME else self._spent + cost
        if outcome.log:
            self._log = shorten(self._log + outcome.log, 2 * self._worker.log_bytes)
        if failure := outcome.failure:
            call = self._calls if self._calls > 1 else 0
            if call and failure.cause is Cause.TIME_LIMIT:
                failure = replace(failure, reason=f"{failure.reason}, which a puzzle's calls share")
            raise EntryFailedError(replace(failure, phase=Phase.PLAYING, call=call))
