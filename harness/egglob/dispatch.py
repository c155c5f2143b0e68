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
from egglob.ledger import Ledger, Observer
from egglob.model import Plan
from egglob.results.store.writer import open_writer
from egglob.runner import Job, play

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Venue:
    """Where and how to play. None of it changes what a run's folder will accept."""

    sandbox: SandboxMode = "auto"
    jobs: int = 1  # cores share caches and memory, so one at a time is the fairest
    scheduler: str | None = None


def default_folder(contest: Path) -> Path:
    """Beside the file, since many contests are called contest.yaml."""
    return contest.parent / "runs" / contest.stem


def hold_contest(plan: Plan, folder: Path, venue: Venue, observer: Observer) -> None:
    if venue.jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {venue.jobs}")
    private = (*plan.private_paths, str(folder.resolve()))
    if venue.scheduler is not None:
        _hold_on_cluster(plan, folder, venue, private, observer)
        return
    sandbox = Sandbox.choose(venue.sandbox, private)
    lanes = min(venue.jobs, len(usable_cores()))
    if lanes < venue.jobs:
        log.warning("running %d at a time, since each job needs a core of its own", lanes)
    with open_writer(folder, plan) as store:
        sweep()
        _play_here(Ledger(plan, store, observer), sandbox, lanes)


def _hold_on_cluster(
    plan: Plan, folder: Path, venue: Venue, private: tuple[str, ...], observer: Observer
) -> None:
    if not venue.scheduler:
        raise InputError("the scheduler's address is empty")
    if venue.jobs > 1:
        raise InputError("on a cluster, each worker's --nthreads takes the place of --jobs")
    try:
        from egglob import cluster
    except ModuleNotFoundError:
        raise InputError("a scheduler needs Dask: in a clone, pip install '.[cluster]'") from None
    with cluster.connect(str(venue.scheduler)) as client, open_writer(folder, plan) as store:
        cluster.play_there(client, Ledger(plan, store, observer), venue.sandbox, private)


def _play_here(ledger: Ledger, sandbox: Sandbox, lanes: int) -> None:
    stop = threading.Event()

    def carry_out(job: Job) -> None:
        if not ledger.settle_if_unbuilt(job):
            ledger.start(job)
            with contextlib.closing(play(job, sandbox, stop)) as attempts:
                for attempt in attempts:
                    ledger.add(job, attempt)

    # The pool's threads outlive their workers, as PR_SET_PDEATHSIG requires.
    pool = ThreadPoolExecutor(lanes)
    try:
        for future in as_completed([pool.submit(carry_out, job) for job in ledger.jobs]):
            future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
