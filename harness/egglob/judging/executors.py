"""Where a run is to play: on this machine's cores, or on a cluster."""

import contextlib
import logging
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass

from egglob.errors import InputError
from egglob.execution.cores import cores_in_order, fast_among_slow
from egglob.execution.resources import Capacity, capacity_here
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.sandbox.scratch import sweep
from egglob.execution.stopwatch import stopwatch_for
from egglob.judging.confinement import mode_for, sandbox_for
from egglob.judging.heat import Heat, IndexedAttempt, play
from egglob.judging.scheduler import Executor
from egglob.model import Entry, Rules, SandboxMode

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RunOptions:
    """Where and how to play."""

    sandbox: SandboxMode | None = None
    jobs: int = 1  # cores share caches and memory, so one at a time is the fairest
    scheduler: str | None = None
    heat_size: int | None = None
    replay: Sequence[str] = ()
    amend: str | None = None  # the reason for accepting other puzzles or rules
    rebuild: bool = True  # whether what did not build is tried again
    should_stop: Callable[[], bool] = lambda: False  # asked several times a second


@contextlib.contextmanager
def executor_for(
    entries: Sequence[Entry] | None, rules: Rules, options: RunOptions, private: tuple[str, ...]
) -> Iterator[Executor]:
    """The cores or the cluster for these entries. With None, they suit any entry."""
    if options.heat_size is not None and options.heat_size < 1:
        raise InputError(f"the heat size must be 1 or more, not {options.heat_size}")
    if options.jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {options.jobs}")
    if options.scheduler is None:
        yield LocalCores(sandbox_for(entries, options.sandbox, private), options.jobs, rules)
        return
    if not options.scheduler:
        raise InputError("the scheduler's address is empty")
    if options.jobs > 1:
        raise InputError("on a cluster, each worker's --nthreads takes the place of --jobs")
    try:
        from egglob.judging import cluster
    except ModuleNotFoundError:
        raise InputError("a scheduler needs Dask: in a clone, pip install '.[cluster]'") from None
    mode = mode_for(entries, options.sandbox)
    with cluster.connect(str(options.scheduler), mode, private) as executor:
        yield executor


class LocalCores:
    """This machine's cores, as an executor."""

    def __init__(self, sandbox: Sandbox, wanted: int = 1, rules: Rules = Rules()) -> None:
        cores = cores_in_order()[:wanted]
        self.sandbox, self._slots = sandbox, len(cores)
        if self._slots < wanted:
            log.warning("running %d at a time, since each job needs a core of its own", self._slots)
        stopwatch_for(rules).require()
        if not rules.timer.is_exact and (fast := fast_among_slow(cores)):
            log.warning("this run mixes fast and slow cores, which is unfair: use --jobs %d", fast)
        self.gaps_told = {""}
        sweep()

    def slots(self) -> int:
        return self._slots

    def capacity(self) -> Capacity:
        return capacity_here().shared_by(self._slots)

    def play(self, heat: Heat, stop: threading.Event) -> Generator[IndexedAttempt, None, None]:
        return play(heat, self.sandbox, stop)
