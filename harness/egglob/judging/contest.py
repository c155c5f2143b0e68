"""Play whatever a run still lacks, on this machine's cores or on a cluster."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from egglob.errors import InputError
from egglob.execution.sandbox.policy import Sandbox, SandboxMode
from egglob.judging.local import LocalCores
from egglob.judging.player import Job
from egglob.judging.scheduler import Place, play_all
from egglob.model import Attempt, Plan
from egglob.results.store.writer import Writer, open_writer

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RunOptions:
    """Where and how to play. None of it changes what a run's folder will accept."""

    sandbox: SandboxMode = "auto"
    jobs: int = 1  # cores share caches and memory, so one at a time is the fairest
    scheduler: str | None = None


def default_folder(contest: Path) -> Path:
    """Beside the file, since many contests are called contest.yaml."""
    return contest.parent / "runs" / contest.stem


def hold_contest(plan: Plan, folder: Path, options: RunOptions) -> None:
    private = (*plan.private_paths, str(folder.resolve()))
    with _place(options, private) as place, open_writer(folder, plan) as store:
        if store.withdrawn:
            log.warning("no longer in the contest, so left out: %s", ", ".join(store.withdrawn))
        jobs = [
            Job(plan.game, entry, sequence, plan.rules)
            for entry in plan.entries
            for sequence in plan.sequences
            if not store.has_finished(entry, sequence)
        ]
        lacking = sum(len(job.sequence.puzzles) for job in jobs)
        play_all(jobs, place, _Recorder(store), len(plan.entries) * len(plan.puzzles) - lacking)


@contextlib.contextmanager
def _place(options: RunOptions, private: tuple[str, ...]) -> Iterator[Place]:
    if options.jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {options.jobs}")
    if options.scheduler is None:
        yield LocalCores(Sandbox.choose(options.sandbox, private), options.jobs)
        return
    if not options.scheduler:
        raise InputError("the scheduler's address is empty")
    if options.jobs > 1:
        raise InputError("on a cluster, each worker's --nthreads takes the place of --jobs")
    try:
        from egglob.judging import cluster
    except ModuleNotFoundError:
        raise InputError("a scheduler needs Dask: in a clone, pip install '.[cluster]'") from None
    with cluster.connect(str(options.scheduler), options.sandbox, private) as place:
        yield place


@dataclass(frozen=True, slots=True)
class _Recorder:
    store: Writer

    def start(self, job: Job) -> None:
        self.store.discard(job.entry, job.sequence)

    def add(self, job: Job, attempt: Attempt) -> None:
        self.store.add(job.entry, attempt)
