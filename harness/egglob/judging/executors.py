"""Where a run is to play: on this machine's cores, or on a cluster."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from egglob.errors import InputError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.judging.confinement import mode_for
from egglob.judging.local import local_cores
from egglob.judging.scheduler import Place
from egglob.model import Entry, Rules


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
def place_for(
    entries: Sequence[Entry] | None, rules: Rules, options: RunOptions, private: tuple[str, ...]
) -> Iterator[Place]:
    """The cores or the cluster for these entries. With None, they suit any entry."""
    if options.heat_size is not None and options.heat_size < 1:
        raise InputError(f"the heat size must be 1 or more, not {options.heat_size}")
    if options.jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {options.jobs}")
    if options.scheduler is None:
        yield local_cores(entries, options.sandbox, private, options.jobs, rules.is_counted)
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
    with cluster.connect(str(options.scheduler), mode, private) as place:
        yield place
