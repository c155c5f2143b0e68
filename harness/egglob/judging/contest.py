"""Play whatever a run still lacks, on this machine's cores or on a cluster."""

import contextlib
import logging
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from egglob.errors import InputError
from egglob.execution.cores import usable_cores
from egglob.execution.sandbox.policy import Sandbox, SandboxMode
from egglob.execution.sandbox.scratch import sweep
from egglob.judging.player import Job, play
from egglob.judging.recorder import Observer, Recorder
from egglob.model import Plan
from egglob.results.store.writer import open_writer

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


def hold_contest(plan: Plan, folder: Path, options: RunOptions, observer: Observer) -> None:
    if options.jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {options.jobs}")
    private = (*plan.private_paths, str(folder.resolve()))
    if options.scheduler is not None:
        _hold_on_cluster(plan, folder, options, private, observer)
        return
    sandbox = Sandbox.choose(options.sandbox, private)
    lanes = min(options.jobs, len(usable_cores()))
    if lanes < options.jobs:
        log.warning("running %d at a time, since each job needs a core of its own", lanes)
    with open_writer(folder, plan) as store:
        sweep()
        _play_here(Recorder(plan, store, observer), sandbox, lanes)


def _hold_on_cluster(
    plan: Plan, folder: Path, options: RunOptions, private: tuple[str, ...], observer: Observer
) -> None:
    if not options.scheduler:
        raise InputError("the scheduler's address is empty")
    if options.jobs > 1:
        raise InputError("on a cluster, each worker's --nthreads takes the place of --jobs")
    try:
        from egglob.judging import cluster
    except ModuleNotFoundError:
        raise InputError("a scheduler needs Dask: in a clone, pip install '.[cluster]'") from None
    with cluster.connect(str(options.scheduler)) as client, open_writer(folder, plan) as store:
        cluster.play_there(client, Recorder(plan, store, observer), options.sandbox, private)


def _play_here(recorder: Recorder, sandbox: Sandbox, lanes: int) -> None:
    stop = threading.Event()

    def carry_out(job: Job) -> None:
        if not recorder.settle_if_unbuilt(job):
            recorder.start(job)
            with contextlib.closing(play(job, sandbox, stop)) as attempts:
                for attempt in attempts:
                    recorder.add(job, attempt)

    # The pool's threads outlive their workers, as PR_SET_PDEATHSIG requires.
    pool = ThreadPoolExecutor(lanes)
    try:
        for future in as_completed([pool.submit(carry_out, job) for job in recorder.jobs]):
            future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
