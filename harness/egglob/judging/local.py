"""Play heats on this machine's cores."""

import logging
import threading
from collections.abc import Generator, Iterable

from egglob.execution.cores import cores_in_order, slow_cores
from egglob.execution.counting.programs import programs
from egglob.execution.resources import Capacity, capacity_here
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.sandbox.scratch import sweep
from egglob.judging.confinement import sandbox_for
from egglob.judging.heat import Heat, Turn, play
from egglob.model import Entry

log = logging.getLogger(__name__)


class LocalCores:
    def __init__(self, sandbox: Sandbox, wanted: int = 1, counted: bool = False) -> None:
        cores = cores_in_order()[:wanted]
        self.sandbox, self._slots = sandbox, len(cores)
        if self._slots < wanted:
            log.warning("running %d at a time, since each job needs a core of its own", self._slots)
        if counted:
            programs()  # which refuses now, if this machine can't count
        elif fast := fast_among_slow(cores):
            log.warning("this run mixes fast and slow cores, which is unfair: use --jobs %d", fast)
        self.gaps_told = {""}
        sweep()

    def slots(self) -> int:
        return self._slots

    def capacity(self) -> Capacity:
        return capacity_here().shared_by(self._slots)

    def play(self, heat: Heat, stop: threading.Event) -> Generator[Turn, None, None]:
        return play(heat, self.sandbox, stop)


def local_cores(
    entries: Iterable[Entry] | None,
    mode: str | None,
    private: Iterable[str] = (),
    jobs: int = 1,
    counted: bool = False,
) -> LocalCores:
    """This machine's cores, with a sandbox that suits these entries and hides `private`."""
    return LocalCores(sandbox_for(entries, mode, private), jobs, counted)


def fast_among_slow(cores: list[int]) -> int:
    """How many of these cores come before the first slow one; 0 if none is slow."""
    slow = slow_cores()
    return next((place for place, core in enumerate(cores) if core in slow), 0)
